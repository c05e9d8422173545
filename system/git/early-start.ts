// The commit that an issue starts from while its blockers' work has yet to land. It is never pushed, and never lands.
import type { Work } from '../../domain/issues/issue.js';
import type { ProjectContext } from '../project.js';
import { git } from './git.js';
import { cherryPick, commitTree, mergeTrees } from './merges.js';

const MESSAGE = 'hive: work that has yet to land';

/** Without a `base` it is the head of a pull request, which is merged whole. */
export type Unlanded = Pick<Work, 'commit'> & Partial<Work>;

/** `tip` with those works on it in turn, or the files in which they conflict. */
export async function withUnlanded(context: ProjectContext, tip: string, works: Unlanded[]) {
  const { root } = context;
  let top = tip;
  for (const { commit, base } of works) {
    const merging = base ? cherryPick(root, { commit, base }, top) : mergeTrees(root, top, commit);
    const { tree, isClean, conflicts } = await merging;
    if (!isClean) return { conflicts };
    top = await commitTree(context, { tree, parents: [top], message: MESSAGE, signs: false });
  }
  return { commit: top };
}

/** The last such commit that `commit` builds on and `tip` lacks. What lies below it is not the issue's own work. */
export async function earlyBaseOf(root: string, commit: string, tip: string): Promise<string | undefined> {
  return (
    (await git(root, ['rev-list', '-1', '--topo-order', `--grep=^${MESSAGE}$`, commit, `^${tip}`, '--'])) || undefined
  );
}
