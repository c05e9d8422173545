import { defineQuery, setCurrentDetails, setHandler } from '@temporalio/workflow';
import { afterTest, nextMove, startBisection } from '../../domain/landing/bisection.js';
import type { Survey, TargetMove, Train, Verdict } from '../../domain/landing/train.js';
import type { Subject } from '../../domain/names.js';
import { listSome } from '../../domain/text.js';
import { backoff, SECOND } from '../../domain/time.js';
import { gitStep, local, longRunning } from '../activities.js';
import { continueIfLong, WakeSignal } from '../wake-signal.js';

const RESTACKS_BEFORE_NOTICE = 3;

type Test = (train: Train, position?: number) => Promise<Verdict>;

const commitAt = ({ base, commits }: Train, position: number) => commits[position - 1]?.commit ?? base;

/** A train in which any issue has been moved since it was stacked, as by a cancel, does not land, and is stacked anew. */
const land = (train: Train, mark?: string) => gitStep((activities) => activities.landTrain(train, mark));

async function surveyQueue(only?: string): Promise<Survey & { heartbeatMs: number }> {
  const survey = await gitStep((activities) => activities.surveyQueue(only));
  // In histories of 0.1.0 a train's commits are called `cars`.
  return 'cars' in survey ? Object.assign(survey, { commits: survey.cars }) : survey;
}

function tester(heartbeatTimeout: number): Test {
  return (train, position = train.commits.length) => {
    const issues = train.commits.slice(0, position).map(({ id }) => id);
    const summary = `test ${listSome(issues, 4) || 'the target'}`;
    setCurrentDetails(`Running: ${summary}`);
    return longRunning({ heartbeatTimeout, summary }).testCommit({
      branch: train.branch,
      commit: commitAt(train, position),
      base: train.base,
      issues,
    });
  };
}

/** Tests the top, and bisects if it is red. Each green part lands as soon as it is found. */
async function runTrain(train: Train, test: Test): Promise<TargetMove> {
  let state = startBisection(train.commits.length);
  let evidence = 0;
  for (let move = nextMove(state); move.kind !== 'done'; move = nextMove(state)) {
    const { position } = move;
    if (move.kind === 'blame') {
      const culprit = train.commits[position - 1];
      await (culprit ? local.blame(culprit, evidence) : local.judgeTarget(train, { kind: 'red', evidence }));
      // The commits behind it are stacked again without it.
      return 'changed';
    }
    const verdict = await test(train, position);
    if (verdict.kind === 'held') return 'changed';
    if (verdict.kind === 'red') evidence = verdict.evidence;
    else if (position > state.green) {
      const part = {
        ...train,
        base: commitAt(train, state.green),
        commits: train.commits.slice(state.green, position),
      };
      const landing = await land(part, verdict.mark);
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
  const together = all.commits.length > 1 ? await test(all) : undefined;
  if (together?.kind === 'green') return land(all, together.mark);
  for (const id of untried) {
    const alone = await surveyQueue(id);
    if (alone.kind !== 'red_target') continue;
    const verdict = await testTwice(alone, test);
    if (verdict.kind === 'green') return land(alone, verdict.mark);
    if (verdict.kind === 'red') await local.noteTriedOnRed(id, alone.base);
  }
  return 'changed';
}

/** The merge train. The target only ever moves to a commit on which this workflow saw the tests pass. */
export async function refinery(subject: Subject): Promise<void> {
  const wakeSignal = new WakeSignal();
  // Scripts read the query's `cars`, which are the issues in the train.
  const state = { doing: 'idle', cars: [] as string[], restacks: 0, idleLooks: 0 };
  setHandler(defineQuery('state'), () => state);

  for (;;) {
    const woken = wakeSignal.listen();
    const survey = await surveyQueue();
    const test = tester(survey.heartbeatMs);
    state.doing = survey.kind;
    state.cars = 'commits' in survey ? survey.commits.map(({ id }) => id) : [];
    state.idleLooks = survey.kind === 'idle' ? state.idleLooks + 1 : 0;

    if (survey.kind === 'idle') {
      setCurrentDetails('Nothing can land now.');
      const nextLook = survey.watch ? Date.now() + backoff(state.idleLooks, SECOND / 2, 10 * SECOND) : survey.until;
      await woken(nextLook, 'look at the target and the checkout again');
    } else if (survey.kind === 'unknown_target') {
      const alone = { branch: survey.branch, base: survey.commit, commits: [] };
      const verdict = await testTwice(alone, test);
      if (verdict.kind !== 'held') await local.judgeTarget(alone, verdict);
    } else {
      const train = { branch: survey.branch, via: survey.via, base: survey.base, commits: survey.commits };
      const landing = await (survey.kind === 'untested'
        ? land(train)
        : survey.kind === 'red_target'
          ? lookForFix(train, survey.untried, test)
          : runTrain(train, test));
      state.restacks = landing === 'moved' ? state.restacks + 1 : 0;
      if (state.restacks === RESTACKS_BEFORE_NOTICE) await local.warnOfRestacks(train, state.restacks);
    }
    await continueIfLong(subject);
  }
}
