// An issue's worktree, from its first checkout to its return to the pool.
import { basename } from 'node:path';
import { HiveError } from '../../domain/errors.js';
import { exclusively } from '../locks.js';
import type { ProjectContext } from '../project.js';
import { git, gitFields, gitResult, isAncestor } from './git.js';
import {
  adminDir,
  findWorktree,
  isIntact,
  leaseWorktree,
  listWorktrees,
  returnWorktree,
  saveWorktree,
  type Worktree,
} from './pool.js';
import { checkOut, prepareWorktree, type Oversight } from './prepare.js';
import {
  branchOf,
  clearLocks,
  commitUnfinished,
  isPrivate,
  keepLeftCommits,
  keptRef,
  LINK,
  settleHead,
  snapshot,
  UNFINISHED,
} from './staging.js';
import { targetTip, targetTipAnd } from './target.js';

/** How `git status` shows a changed submodule, and an untracked repository. */
const INNER_REPOSITORY = /^[12u] .. S|^\? .*\/$/;

/** Enough for the agents at work and for those whose work waits at the refinery. */
const poolSize = (context: ProjectContext) => 4 * context.settings.max_agents;

/** Two agents never share a worktree, even when Temporal has given one up for lost. */
export function inWorktree<T>(context: ProjectContext, name: string, work: () => Promise<T>): Promise<T> {
  return exclusively(`worktree ${context.project} ${name}`, work);
}

export interface Opened {
  worktree: Worktree;
  /** Whether it already holds work. */
  resumed: boolean;
}

/** The worktree of that name as it was left, else a clean one: from its branch if that survives, else from the target. */
export async function openWorktree(context: ProjectContext, name: string, oversight?: Oversight): Promise<Opened> {
  const known = findWorktree(context, name);
  if (known?.checkedOutFor === name && isIntact(known)) {
    clearLocks(context, known);
    return { worktree: known, resumed: true };
  }
  const [tip, earlier] = await targetTipAnd(context, `refs/heads/${branchOf(name)}`);
  const worktree = await leaseWorktree(context, name, tip);
  const base = earlier ? await git(context.root, ['merge-base', earlier, tip]) : tip;
  const resumed = earlier !== undefined && earlier !== base;
  clearLocks(context, worktree);
  // Set-up is tried on the target, since one that only the work breaks must not hold up everything else.
  await checkOut(worktree, tip, resumed ? undefined : branchOf(name));
  const failed = await prepareWorktree(context, worktree, { clean: true, ...oversight });
  if (failed) throw new HiveError(`setup_command ${failed.ending}.\n${failed.output}`);
  if (resumed) {
    await checkOut(worktree, earlier, branchOf(name));
    await prepareWorktree(context, worktree, { clean: false, ...oversight });
  }
  saveWorktree(context, worktree, { checkedOutFor: name, base: resumed ? base : tip });
  return { worktree, resumed };
}

/** Brings the work up to the target's tip. Gives the files in which a conflict is then in place. */
export async function catchUp(context: ProjectContext, worktree: Worktree, oversight: Oversight): Promise<string[]> {
  const { path } = worktree;
  const unmerged = () => gitFields(path, ['diff', '--name-only', '-z', '--diff-filter=U']);
  const [tip, unresolved] = await Promise.all([targetTip(context), unmerged()]);
  if (unresolved.length > 0 || tip === worktree.base) return unresolved;

  await settleHead(worktree);
  const head = await commitUnfinished(worktree);
  // If the target was rewritten, a plain merge would bring back the commits that were taken off it.
  const rewritten = !(await isAncestor(path, worktree.base!, tip));
  const other = rewritten
    ? await git(path, ['commit-tree', `${tip}^{tree}`, '-p', tip, '-p', worktree.base!, '-m', UNFINISHED])
    : tip;
  if (!(await isAncestor(path, other, head))) {
    await gitResult(path, ['merge', '--quiet', '--no-ff', '--no-gpg-sign', '--message', UNFINISHED, other], {
      expect: [1],
    });
  }
  saveWorktree(context, worktree, { base: tip });
  // If set-up fails now, the work itself may be why, and that is for the agent to find.
  await prepareWorktree(context, worktree, { clean: false, ...oversight });
  return unmerged();
}

/** A checkout for an agent that only reads. Whatever it changes is dropped. */
export async function withScratchWorktree<T>(
  context: ProjectContext,
  { name, commit, ...oversight }: { name: string; commit?: string } & Oversight,
  work: (worktree: Worktree) => Promise<T>,
): Promise<T> {
  const at = commit ?? (await targetTip(context));
  const worktree = await leaseWorktree(context, name, at);
  try {
    clearLocks(context, worktree);
    await checkOut(worktree, at);
    // Reading needs no set-up, so one that fails stops nobody here.
    await prepareWorktree(context, worktree, { clean: true, ...oversight });
    return await work(worktree);
  } finally {
    await returnWorktree(context, worktree, poolSize(context));
  }
}

/** Puts all that is not in `commit` on a ref. False if some of it lies in a repository of its own, which no ref holds. */
async function keepWorkBeyond(worktree: Worktree, commit: string): Promise<boolean> {
  const { path, name } = worktree;
  const entries = await gitFields(path, ['status', '--porcelain=v2', '--branch', '-z', '--untracked-files=all']);
  if (!entries.includes(`# branch.head ${branchOf(name)}`)) await keepLeftCommits(worktree);
  const edits = entries.filter(
    (entry) => !entry.startsWith('# ') && !(entry.startsWith('? ') && isPrivate(worktree, entry.slice(2))),
  );
  if (entries.includes(`# branch.oid ${commit}`) && edits.length === 0) return true;
  await git(path, ['update-ref', keptRef(name), await snapshot(worktree)]);
  if (edits.some((entry) => INNER_REPOSITORY.test(entry))) return false;
  return !LINK.test(await git(path, ['diff-tree', '-r', commit, keptRef(name), '--']));
}

/** Gives a worktree back, unless work would be lost. Anything beyond the commit that has `landed` stays on a ref. */
export async function retire(context: ProjectContext, worktree: Worktree, landed?: string): Promise<void> {
  const branch = `refs/heads/${branchOf(worktree.name)}`;
  if (worktree.checkedOutFor !== worktree.name || !isIntact(worktree)) return;
  clearLocks(context, worktree);
  if (!(await keepWorkBeyond(worktree, landed ?? worktree.base!))) return;
  const head = `worktrees/${basename(adminDir(worktree))}/HEAD`;
  await git(context.root, ['update-ref', '--no-deref', '--stdin'], {
    input: `update ${head} ${head}\ndelete ${branch}\n`,
  });
  await returnWorktree(context, worktree, poolSize(context));
}

/** Retires those of an issue's worktrees whose names `which` accepts. */
export async function retireWorktrees(
  context: ProjectContext,
  issue: string,
  which: (name: string) => boolean,
  landed?: { name: string; commit: string },
): Promise<void> {
  for (const { name } of listWorktrees(context, `${issue}-`).filter(({ name }) => which(name))) {
    await inWorktree(context, name, async () => {
      const worktree = findWorktree(context, name);
      if (worktree) await retire(context, worktree, name === landed?.name ? landed.commit : undefined);
    });
  }
}
