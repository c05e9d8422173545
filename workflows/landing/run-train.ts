// One train, from its first test run until all of it has landed or a part of it is blamed.
import { afterTest, nextMove, startBisection, type TestPolicy } from '../../domain/landing/bisection.js';
import { partOf, type TargetMove, type Train } from '../../domain/landing/train.js';
import { gitStep, local } from '../activities.js';
import { isHistoryLong, type WakeSignal } from '../wake-signal.js';
import { TestRuns, type Test } from './test-runs.js';

/** A train in which any issue has been moved since it was stacked, as by a cancel, does not land, and is stacked anew. */
export const landTrain = (train: Train, mark?: string) => gitStep((activities) => activities.landTrain(train, mark));

export interface Testing {
  test: Test;
  policy: TestPolicy;
  /** With room for several runs, the train follows the queue. `heard` is the count of wake signals when it was stacked. */
  queue?: { wakeSignal: WakeSignal; heard: number };
}

/** Tests the top, and bisects if it is red. Each green part lands as soon as it is found. */
export async function runTrain(train: Train, { test, policy, queue }: Testing): Promise<TargetMove> {
  const runs = new TestRuns(test);
  let state = startBisection(train.commits.length);
  let [evidence, heard] = [0, queue?.heard];
  const hasNews = () => queue !== undefined && queue.wakeSignal.received !== heard && !state.red && !isHistoryLong();

  /** Work that has arrived goes on top. A commit whose issue was moved is dropped, with those above it. */
  async function followQueue(): Promise<void> {
    heard = queue!.wakeSignal.received;
    const { kept, added } = await gitStep((activities) => activities.growTrain(partOf(train, state.green)));
    await runs.stop((position) => position > state.green + kept);
    train = { ...train, commits: [...train.commits.slice(0, state.green + kept), ...added] };
    state = { ...state, size: train.commits.length };
  }

  try {
    for (;;) {
      const move = nextMove(state, runs.positions, policy);
      if (move.kind === 'done') return 'landed';
      if (move.kind === 'blame') {
        const culprit = train.commits[move.position - 1];
        await (culprit ? local.blame(culprit, evidence) : local.judgeTarget(train, { kind: 'red', evidence }));
        // The commits behind it are stacked again without it.
        return 'changed';
      }
      if (move.stop.length > 0) await runs.stop((position) => move.stop.includes(position));
      for (const position of move.start) runs.start(train, position);

      const result = await runs.next(hasNews);
      if (!result) {
        await followQueue();
        continue;
      }
      const { position, verdict } = result;
      if (verdict.kind === 'held') return 'changed';
      if (verdict.kind === 'red') evidence = verdict.evidence;
      else if (position > state.green) {
        const landing = await landTrain(partOf(train, state.green, position), verdict.mark);
        if (landing !== 'landed') return landing;
      }
      state = afterTest(state, position, verdict.kind === 'green');
    }
  } finally {
    await runs.stop();
  }
}
