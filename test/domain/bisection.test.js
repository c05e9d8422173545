import fc from 'fast-check';
import { afterTest, nextMove, startBisection } from '../../domain/landing/bisection.js';

const SEEDED = { seed: 3, numRuns: 500 };
const upTo = (size) => Array.from({ length: size }, (_, change) => change);

/** Runs trains by the rule until the queue is empty or the target is found red. `passes` gets a commit's changes. */
function refine(changes, passes) {
  const result = { landed: [], blamed: [], moves: [], runs: [], redTarget: false };
  for (let queue = changes; queue.length > 0 && !result.redTarget;) {
    const [base, train] = [result.landed, queue];
    let state = startBisection(train.length);
    let move = nextMove(state);
    for (; move.kind === 'test'; move = nextMove(state)) {
      const commit = [...base, ...train.slice(0, move.position)];
      const passed = passes(commit, result.runs.length);
      if (result.runs.push({ commit, passed }) > 10_000) throw new Error('The bisection does not end.');
      state = afterTest(state, move.position, passed);
      const target = [...base, ...train.slice(0, state.green)];
      if (target.length > result.landed.length) result.moves.push((result.landed = target));
    }
    result.redTarget = move.position === 0;
    if (move.position > 0) result.blamed.push({ change: train[move.position - 1], on: result.landed });
    queue = move.kind === 'done' ? [] : train.slice(move.position);
  }
  return result;
}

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
  const property = fc.property(queues, ({ changes, clashes }) => {
    const passes = without(clashes);
    const result = refine(changes, passes);
    expect(result.moves.filter((commit) => timesSeen(result, commit, true) === 0)).toEqual([]);
    const oneByOne = changes.reduce((landed, next) => (passes([...landed, next]) ? [...landed, next] : landed), []);
    expect(result.landed).toEqual(oneByOne);
    expect(result.blamed.map(({ change }) => change)).toEqual(changes.filter((change) => !oneByOne.includes(change)));
  });
  fc.assert(property, SEEDED);
});

test('whatever the tests answer, it ends, lands only green, and blames only after two reds on a green commit', () => {
  const answers = fc.array(fc.boolean(), { minLength: 1, maxLength: 60 });
  const property = fc.property(fc.integer({ min: 1, max: 40 }), answers, (size, answers) => {
    const result = refine(upTo(size), (_, run) => answers[run % answers.length]);
    expect(result.moves.filter((commit) => timesSeen(result, commit, true) === 0)).toEqual([]);
    for (const { change, on } of result.blamed) {
      expect(timesSeen(result, [...on, change], false)).toBeGreaterThanOrEqual(2);
      expect(timesSeen(result, on, true)).toBeGreaterThanOrEqual(1);
    }
  });
  fc.assert(property, SEEDED);
});

test('one false red, at any run, changes nothing of what lands', () => {
  const property = fc.property(queues, fc.nat(20), ({ changes, clashes }, unlucky) => {
    const passes = without(clashes);
    const flaky = refine(changes, (commit, run) => run !== unlucky && passes(commit));
    expect(flaky.landed).toEqual(refine(changes, passes).landed);
  });
  fc.assert(property, SEEDED);
});

test('on a red base nobody is blamed', () => {
  for (const size of [1, 2, 7, 32])
    expect(refine(upTo(size), () => false)).toMatchObject({ redTarget: true, blamed: [], landed: [] });
});

test('40 good changes need one run', () => {
  expect(refine(upTo(40), () => true).runs).toHaveLength(1);
});

test('one bad change among 32 needs at most 9 runs wherever it stands, and the other 31 land', () => {
  for (const bad of upTo(32)) {
    const { runs, landed } = refine(upTo(32), without([[bad]]));
    expect(runs.length).toBeLessThanOrEqual(9);
    expect(landed).toEqual(upTo(32).filter((change) => change !== bad));
  }
});
