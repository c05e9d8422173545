import fc from 'fast-check';
import { afterTest, nextMove, startBisection } from '../../domain/landing/bisection.js';
import { flakiness, RECENT_RUNS, redsToBlame } from '../../domain/landing/flakiness.js';

const SEEDED = { seed: 3, numRuns: 500 };
const upTo = (size) => Array.from({ length: size }, (_, change) => change);

/**
 * Runs trains by the rule until the queue is empty or the target is found red. `passes` gets a commit's changes.
 * `lengths` are how long the runs take, in turn. `time` is when the last change landed.
 */
function refine(changes, passes, { runs = 1, lengths = [1], policy = () => ({ runs, redsToBlame: 2 }) } = {}) {
  const result = { landed: [], blamed: [], moves: [], runs: [], redTarget: false, mostAtOnce: 0 };
  let [now, started] = [0, 0];
  for (let queue = changes; queue.length > 0 && !result.redTarget;) {
    const [base, train, rule] = [result.landed, queue, policy()];
    let [state, running] = [startBisection(train.length), []];
    const next = () =>
      nextMove(
        state,
        running.map(({ position }) => position),
        rule,
      );
    let move = next();
    for (; move.kind === 'test'; move = next()) {
      const begun = move.start.map((position) => ({ position, ends: now + lengths[started++ % lengths.length] }));
      running = [...running.filter(({ position }) => !move.stop.includes(position)), ...begun];
      result.mostAtOnce = Math.max(result.mostAtOnce, running.length);
      const { position, ends } = running.sort((a, b) => a.ends - b.ends).shift();
      const commit = [...base, ...train.slice(0, position)];
      const passed = passes(commit, result.runs.length);
      if (result.runs.push({ commit, passed }) > 10_000) throw new Error('The bisection does not end.');
      [now, state] = [ends, afterTest(state, position, passed)];
      const target = [...base, ...train.slice(0, state.green)];
      if (target.length === result.landed.length) continue;
      result.moves.push(target);
      Object.assign(result, { landed: target, time: now });
    }
    result.redTarget = move.position === 0;
    if (move.position > 0) result.blamed.push({ change: train[move.position - 1], on: result.landed });
    queue = move.kind === 'done' ? [] : train.slice(move.position);
  }
  return result;
}

/** Any number of runs at once, whose results come in any order. */
const schedules = fc.record({
  runs: fc.integer({ min: 1, max: 6 }),
  lengths: fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1, maxLength: 12 }),
});

const timesSeen = ({ runs }, commit, passed) =>
  runs.filter((run) => run.passed === passed && String(run.commit) === String(commit)).length;

/** Each clash is a set of changes that fail when all of them are in. A set of one is a bad change. */
const queues = fc.integer({ min: 1, max: 40 }).chain((size) =>
  fc.record({
    changes: fc.constant(upTo(size)),
    clashes: fc.array(fc.uniqueArray(fc.nat(size - 1), { minLength: 1, maxLength: 3 }), { maxLength: 8 }),
  }),
);
const without = (clashes) => (commit) => !clashes.some((clash) => clash.every((change) => commit.includes(change)));

test('whatever clashes, the target moves only to green commits, and every change that can join it does', () => {
  const property = fc.property(queues, schedules, ({ changes, clashes }, schedule) => {
    const passes = without(clashes);
    const result = refine(changes, passes, schedule);
    expect(result.mostAtOnce).toBeLessThanOrEqual(schedule.runs);
    expect(result.moves.filter((commit) => timesSeen(result, commit, true) === 0)).toEqual([]);
    const oneByOne = changes.reduce((landed, next) => (passes([...landed, next]) ? [...landed, next] : landed), []);
    expect(result.landed).toEqual(oneByOne);
    expect(result.blamed.map(({ change }) => change)).toEqual(changes.filter((change) => !oneByOne.includes(change)));
  });
  fc.assert(property, SEEDED);
});

test('whatever the tests answer, it ends, lands only green, and blames only after two reds on a green commit', () => {
  const answers = fc.array(fc.boolean(), { minLength: 1, maxLength: 60 });
  const property = fc.property(fc.integer({ min: 1, max: 40 }), answers, schedules, (size, answers, schedule) => {
    const result = refine(upTo(size), (_, run) => answers[run % answers.length], schedule);
    expect(result.landed).toEqual(result.landed.toSorted((a, b) => a - b));
    expect(result.moves.filter((commit) => timesSeen(result, commit, true) === 0)).toEqual([]);
    for (const { change, on } of result.blamed) {
      expect(timesSeen(result, [...on, change], false)).toBeGreaterThanOrEqual(2);
      expect(timesSeen(result, on, true)).toBeGreaterThanOrEqual(1);
    }
  });
  fc.assert(property, SEEDED);
});

test('one false red, at any run, changes nothing of what lands', () => {
  const property = fc.property(queues, fc.nat(20), schedules, ({ changes, clashes }, unlucky, schedule) => {
    const passes = without(clashes);
    const flaky = refine(changes, (commit, run) => run !== unlucky && passes(commit), schedule);
    expect(flaky.landed).toEqual(refine(changes, passes).landed);
  });
  fc.assert(property, SEEDED);
});

test('on a red base nobody is blamed', () => {
  for (const size of [1, 2, 7, 32])
    expect(refine(upTo(size), () => false)).toMatchObject({ redTarget: true, blamed: [], landed: [] });
});

test('40 good changes need one run', () => {
  for (const runs of [1, 4]) expect(refine(upTo(40), () => true, { runs }).runs).toHaveLength(1);
});

test('one bad change among 32 needs at most 9 runs wherever it stands, and the other 31 land', () => {
  for (const bad of upTo(32)) {
    const { runs, landed } = refine(upTo(32), without([[bad]]));
    expect(runs.length).toBeLessThanOrEqual(9);
    expect(landed).toEqual(upTo(32).filter((change) => change !== bad));
  }
});

test('with four runs at once, the other 31 have landed after five lengths of a run', () => {
  for (const bad of upTo(32)) expect(refine(upTo(32), without([[bad]]), { runs: 4 }).time).toBeLessThanOrEqual(5);
});

test('when one run in ten fails by chance, hive learns the rate and blames fewer than 1 in 500 good changes', () => {
  const blamedOf = (changes, trainSize, policyFor) => {
    const [random] = fc.sample(fc.infiniteStream(fc.noBias(fc.nat(9))), { seed: 5, numRuns: 1 });
    let [results, blamed] = [[], 0];
    for (let train = 0; train < changes / trainSize; train++) {
      const passes = (commit) => {
        results = [
          { commit: `${train} ${commit}`, passed: random.next().value > 0 },
          ...results.slice(0, RECENT_RUNS - 1),
        ];
        return results[0].passed;
      };
      blamed += refine(upTo(trainSize), passes, { policy: () => policyFor(flakiness(results).rate) }).blamed.length;
    }
    return blamed;
  };
  const learning = (runs) => (rate) => ({ runs, redsToBlame: redsToBlame(rate) });
  expect(blamedOf(3000, 1, () => ({ runs: 1, redsToBlame: 2 }))).toBeGreaterThan(3000 / 500);
  expect(Math.max(blamedOf(3000, 1, learning(1)), blamedOf(3000, 6, learning(4)))).toBeLessThan(3000 / 500);
});

test('tests that never gave both results on one commit and command are run twice, and flakier ones more often', () => {
  const results = [
    { commit: 'a', passed: true },
    { commit: 'b', passed: false },
    { commit: 'a', command: 'other', passed: false },
  ];
  expect(flakiness(results).rate).toBe(0);
  expect([0, 0.01, 0.1, 0.3, 0.99].map(redsToBlame)).toEqual([2, 2, 4, 7, 10]);
});
