// The ways of landing, one for each value of `WayName`. The issue's workflow knows none of their details.
import type { LandingResult } from '../../domain/issues/moves.js';
import type { WayName } from '../../domain/issues/snapshot.js';
import type { PullRequestResult } from '../../domain/pull-requests/pull-request.js';
import { local } from '../activities.js';
import type { IssueRun } from '../issues/issue-run.js';

/**
 * Takes an issue's finished work, and answers that it has landed, is sent back, or needs a person. A way may also have
 * another workflow give that answer to `transition` directly, which ends the wait as a person's command does.
 */
export type WayOfLanding = (run: IssueRun) => Promise<LandingResult | PullRequestResult>;

/**
 * The issue is in the merge queue from the moment that it reaches this stage. The workflow `refinery` answers, since a
 * whole train lands in one transaction.
 */
const mergeTrain: WayOfLanding = (run) => run.waitUntilMoved();

/**
 * The refinery has tested and pushed the work, and the workflow `watcher` records what the forge says of it. A red
 * check or a review sends it back to its agent. A conflict, or an approval with `auto_merge`, queues it again. The
 * watcher itself answers that it was merged or closed, since that can happen at any stage.
 */
const pullRequest: WayOfLanding = async (run) => {
  for (;;) {
    const woken = run.wakeSignal.listen();
    const result = await local.pullRequestResult(run.claim);
    if (result) return result;
    await woken();
  }
};

export const waysOfLanding: Record<WayName, WayOfLanding> = { merge: mergeTrain, 'pull-request': pullRequest };
