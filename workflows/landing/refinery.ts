import { defineQuery, setCurrentDetails, setHandler } from '@temporalio/workflow';
import { afterTest, nextMove, startBisection } from '../../domain/landing/bisection.js';
import type { TargetMove, Train, Verdict } from '../../domain/landing/train.js';
import type { Subject } from '../../domain/names.js';
import { listSome } from '../../domain/text.js';
import { backoff, SECOND } from '../../domain/time.js';
import { local, longRunning } from '../activities.js';
import { continueIfLong, WakeSignal } from '../wake-signal.js';

const RESTACKS_BEFORE_NOTICE = 3;

type Test = (train: Train, position?: number) => Promise<Verdict>;

const commitAt = ({ base, cars }: Train, position: number) => cars[position - 1]?.commit ?? base;

function tester(heartbeatTimeout: number): Test {
  return (train, position = train.cars.length) => {
    const issues = train.cars.slice(0, position).map(({ id }) => id);
    const summary = `test ${listSome(issues, 4) || 'the target'}`;
    setCurrentDetails(`Running: ${summary}`);
    return longRunning({ heartbeatTimeout, summary }).testCommit({
      commit: commitAt(train, position),
      base: train.base,
      issues,
    });
  };
}

/** Tests the top, and bisects if it is red. Each green part lands as soon as it is found. */
async function runTrain(train: Train, test: Test): Promise<TargetMove> {
  let state = startBisection(train.cars.length);
  let evidence = 0;
  for (let move = nextMove(state); move.kind !== 'done'; move = nextMove(state)) {
    const { position } = move;
    if (move.kind === 'blame') {
      const culprit = train.cars[position - 1];
      await (culprit ? local.blame(culprit, evidence) : local.judgeTarget(train.base, { kind: 'red', evidence }));
      // The cars behind it are stacked again without it.
      return 'changed';
    }
    const verdict = await test(train, position);
    if (verdict.kind === 'held') return 'changed';
    if (verdict.kind === 'red') evidence = verdict.evidence;
    else if (position > state.green) {
      const part = { base: commitAt(train, state.green), cars: train.cars.slice(state.green, position) };
      const landing = await local.landTrain(part, verdict.mark);
      if (landing !== 'landed') return landing;
    }
    state = afterTest(state, position, verdict.kind === 'green');
  }
  return 'landed';
}

/** One red run is not enough to call anything red. */
async function testTwice(train: Train, test: Test): Promise<Verdict> {
  const first = await test(train);
  return first.kind === 'red' ? test(train) : first;
}

/** On a red target nobody is blamed, but whatever makes it green lands: all that waits together, or one issue alone. */
async function lookForFix(all: Train, untried: string[], test: Test): Promise<TargetMove> {
  const together = all.cars.length > 1 ? await test(all) : undefined;
  if (together?.kind === 'green') return local.landTrain(all, together.mark);
  for (const id of untried) {
    const alone = await local.surveyQueue(id);
    if (alone.kind !== 'red_target') continue;
    const verdict = await testTwice(alone, test);
    if (verdict.kind === 'green') return local.landTrain(alone, verdict.mark);
    if (verdict.kind === 'red') await local.noteTriedOnRed(id, alone.base);
  }
  return 'changed';
}

/** The merge train. The target only ever moves to a commit on which this workflow saw the tests pass. */
export async function refinery(subject: Subject): Promise<void> {
  const wakeSignal = new WakeSignal();
  const state = { doing: 'idle', cars: [] as string[], restacks: 0, idleLooks: 0 };
  setHandler(defineQuery('state'), () => state);

  for (;;) {
    const woken = wakeSignal.listen();
    const survey = await local.surveyQueue();
    const test = tester(survey.heartbeatMs);
    state.doing = survey.kind;
    state.cars = 'cars' in survey ? survey.cars.map(({ id }) => id) : [];
    state.idleLooks = survey.kind === 'idle' ? state.idleLooks + 1 : 0;

    if (survey.kind === 'idle') {
      setCurrentDetails('Nothing can land now.');
      const nextLook = survey.watch ? Date.now() + backoff(state.idleLooks, SECOND / 2, 10 * SECOND) : survey.until;
      await woken(nextLook, 'look at the target and the checkout again');
    } else if (survey.kind === 'unknown_target') {
      const verdict = await testTwice({ base: survey.commit, cars: [] }, test);
      if (verdict.kind !== 'held') await local.judgeTarget(survey.commit, verdict);
    } else {
      const train = { base: survey.base, cars: survey.cars };
      const landing = await (survey.kind === 'untested'
        ? local.landTrain(train)
        : survey.kind === 'red_target'
          ? lookForFix(train, survey.untried, test)
          : runTrain(train, test));
      state.restacks = landing === 'moved' ? state.restacks + 1 : 0;
      if (state.restacks === RESTACKS_BEFORE_NOTICE) await local.warnOfRestacks(state.restacks);
    }
    await continueIfLong(subject);
  }
}
