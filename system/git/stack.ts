// Stacks finished work, a commit each, on one another without a checkout.
import type { Work } from '../../domain/issues/issue.js';
import type { ProjectContext } from '../project.js';
import { changesBetween, type Change } from './checkout.js';
import { git, gitFields } from './git.js';
import { commitTree, mergeTrees, signsCommits } from './merges.js';

export type Applied = { kind: 'clean'; tree: string; changes: Change[] } | { kind: 'conflict'; files: string[] };

type Reword = (message: string) => string;

export interface Stacker {
  /** Whether git has lost the work's commit. */
  lacks(work: Work): boolean;
  /** The work's changes on top of a commit, as a tree. */
  apply(work: Work, onto: string): Promise<Applied>;
  /** A commit of that tree, with the work's message as `reword` gives it. `merged` is a second parent. */
  commit(work: Work, tree: string, parent: string, how?: { merged?: string; reword?: Reword }): Promise<string>;
}

/** What all of a train's commits need to know, asked of git once. */
export async function stacker(context: ProjectContext, tip: string, works: Work[]): Promise<Stacker> {
  const { root } = context;
  const input = (ids: string[]) => ({ input: `${ids.join('\n')}\n` });
  const [signs, offTarget, log] = await Promise.all([
    signsCommits(root),
    git(root, ['rev-list', '--ignore-missing', '--stdin'], input([...works.map(({ base }) => base), `^${tip}`])),
    gitFields(
      root,
      ['log', '-z', '--no-walk', '--ignore-missing', '--format=%H %B', '--stdin'],
      input(works.map(({ commit }) => commit)),
    ),
  ]);
  const messages = new Map(log.map((entry) => [entry.slice(0, tip.length), entry.slice(tip.length + 1)]));

  async function apply({ commit, base }: Work, onto: string): Promise<Applied> {
    // Work whose base was taken off the target must not bring that base back. This makes the merge a cherry-pick.
    const ours = offTarget.includes(base)
      ? await git(root, ['commit-tree', `${onto}^{tree}`, '-p', base, '-m', '-'])
      : onto;
    const { tree, isClean, conflicts } = await mergeTrees(root, ours, commit);
    if (!isClean) return { kind: 'conflict', files: conflicts };
    return { kind: 'clean', tree, changes: await changesBetween(root, onto, tree) };
  }

  const commit: Stacker['commit'] = (work, tree, parent, { merged, reword = String } = {}) =>
    commitTree(context, {
      tree,
      parents: merged ? [parent, merged] : [parent],
      message: reword(messages.get(work.commit)!),
      signs,
    });

  return { lacks: (work) => !messages.has(work.commit), apply, commit };
}
