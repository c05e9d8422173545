// The worktree of an issue whose pull request is open.
import type { PullRequestBranch } from '../../domain/pull-requests/pull-request.js';
import type { ProjectContext } from '../project.js';
import { isAncestor, resolveCommit } from './git.js';
import { saveWorktree, type Worktree } from './pool.js';
import type { Oversight } from './prepare.js';
import { conflictsIn } from './pull-request-branch.js';
import { catchUp } from './worktrees.js';

/**
 * Brings it to the pull request's head with the base merged in, keeping only the work beyond the commit that was
 * `pushed`. Gives the files in which a conflict is then in place.
 */
export async function catchUpWithPullRequest(
  context: ProjectContext,
  worktree: Worktree,
  { pushed, ...branch }: PullRequestBranch & { pushed?: string },
  oversight: Oversight,
): Promise<string[]> {
  const { path, base } = worktree;
  // The branch holds that commit's changes under another name, and people may have changed them since.
  const isOnPushed = async (commit: string) =>
    (await resolveCommit(path, commit)) && (await isAncestor(path, base!, commit)) && isAncestor(path, commit, 'HEAD');
  if (pushed && (await isOnPushed(pushed))) saveWorktree(context, worktree, { base: pushed });
  const own = await catchUp({ ...context, pullRequest: { ...branch, withConflicts: true } }, worktree, oversight);
  return [...new Set([...own, ...(await conflictsIn(path, worktree.base!))])];
}
