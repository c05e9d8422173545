import { listWorktrees, returnWorktree } from '../system/git/pool.js';
import { awaitFamily, endFamily } from '../system/processes/family.js';
import { ownerMark } from '../system/processes/shell.js';
import type { Place } from '../system/project.js';
import { SECOND } from '../domain/time.js';
import type { Ledger } from '../ledger/ledger.js';
import { suspendHomeRuns } from '../ledger/agents/runs.js';

const GIT = 'git';
const GIT_GRACE_MS = 5 * SECOND;

/** The variable by which a worker's git commands are found. One that outlived it could move the target unseen. */
export const gitMark = (place: Place) => ({ [ownerMark(place)]: GIT });

/** For the holder of the project's lock, while no agent is meant to run: ends all that a worker left. */
export async function endLeftovers(place: Place, ledger: Ledger): Promise<void> {
  // A fast-forward that is cut short would leave the user's checkout half changed.
  await awaitFamily({ name: ownerMark(place), value: GIT }, GIT_GRACE_MS);
  await endFamily({ name: ownerMark(place) });
  suspendHomeRuns(ledger);
  for (const scratch of listWorktrees(place, 'scratch-')) await returnWorktree(place, scratch, Infinity);
}
