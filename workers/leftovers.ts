import { SECOND } from '../domain/time.js';
import { suspendHomeRuns } from '../ledger/agents/runs.js';
import { unlessLost } from '../ledger/database.js';
import type { Ledger } from '../ledger/ledger.js';
import { listWorktrees, returnWorktree } from '../system/git/pool.js';
import { awaitFamily } from '../system/processes/family.js';
import { endOwned, ownerMark } from '../system/processes/shell.js';
import type { ProjectLocation } from '../system/project.js';

const GIT = 'git';
const GIT_GRACE_MS = 5 * SECOND;

/** The variable by which a worker's git commands are found. One that outlived it could move the target unseen. */
export const gitMark = (location: ProjectLocation) => ({ [ownerMark(location)]: GIT });

/** For the holder of the project's lock, while no agent is meant to run: ends all that a worker left. */
export async function endLeftovers(location: ProjectLocation, ledger?: Ledger): Promise<void> {
  // A fast-forward that is cut short would leave the user's checkout half changed.
  await awaitFamily({ name: ownerMark(location), value: GIT }, GIT_GRACE_MS);
  await endOwned(location);
  if (ledger) unlessLost(() => suspendHomeRuns(ledger));
  for (const scratch of listWorktrees(location, 'scratch-')) await returnWorktree(location, scratch, Infinity);
}
