// The branch of a pull request, on `fork_remote` or else on `push_remote`. Hive only ever adds commits to it.
import { HiveError } from '../../domain/errors.js';
import { exclusively } from '../locks.js';
import type { ProjectContext } from '../project.js';
import { git, gitFields, resolveCommit } from './git.js';
import { fetchRefs, talkToRemote } from './remote.js';
import { commitTree, mergeTrees } from './trees.js';

/** It lists the files, each on a line of its own. */
const CONFLICTED = 'hive: conflicts to resolve';

const headRef = (branch: string) => `refs/hive/heads/${branch}`;
const remoteOf = ({ settings }: ProjectContext) => settings.fork_remote ?? settings.push_remote ?? 'origin';

/** Its commit on the remote. A pattern fetches nothing from a branch that was deleted, which leaves the last one seen. */
export async function fetchHead(context: ProjectContext, branch: string): Promise<string | undefined> {
  await fetchRefs(context, [`+refs/heads/${branch}*:${headRef(branch)}*`], remoteOf(context));
  return resolveCommit(context.root, headRef(branch));
}

export const forgetHead = async ({ root }: ProjectContext, branch: string) =>
  void (await git(root, ['update-ref', '-d', headRef(branch)]));

/** The remote said no to this push, and would to the next of the same commits. */
export class PushRefused extends HiveError {}

/** False if someone else has pushed since, whose commits it lacks. */
export async function pushHead(context: ProjectContext, branch: string, commit: string): Promise<boolean> {
  const remote = remoteOf(context);
  const refs = [`${commit}:refs/heads/${branch}`];
  const { passed, output, ending } = await talkToRemote(context, 'push', ['--quiet', '--no-follow-tags'], refs, remote);
  if (passed) await git(context.root, ['update-ref', headRef(branch), commit]);
  if (passed || /\[rejected\]|cannot lock ref/.test(output)) return passed;
  if (output.includes('[remote rejected]'))
    throw new PushRefused(`${remote} refused the branch ${branch}. If its name is why, set branch_prefix. ${output}`);
  throw new HiveError(
    `${branch} cannot be pushed to ${remote}. Check that \`git push\` works there, or set fork_remote. ${output || ending}`,
  );
}

/** What more work for a pull request builds on. With `conflicts`, `commit` holds their markers and is never pushed. */
export interface Combined {
  commit: string;
  conflicts: string[];
}

/** The pull request's head merged with `tip`, which is that of its base. Only a commit that is `toPush` is signed. */
export async function combine(
  context: ProjectContext,
  { branch, head, tip, toPush }: { branch: string; head: string; tip: string; toPush?: boolean },
): Promise<Combined> {
  const { root, target } = context;
  const common = await git(root, ['merge-base', head, tip], { expect: [1] });
  if (common === head || common === tip) return { commit: common === head ? tip : head, conflicts: [] };
  // The markers name the two sides. With commits for names they would differ whenever a side moves.
  const sides = [`refs/hive/sides/${branch}/pull-request`, `refs/hive/sides/${branch}/base`] as const;
  const { tree, conflicts } = await withRefs(root, sides, [head, tip], () => mergeTrees(root, ...sides));
  const message = conflicts.length > 0 ? [CONFLICTED, '', ...conflicts].join('\n') : `Merge ${target} into ${branch}`;
  const signs = toPush === true && conflicts.length === 0;
  return { commit: await commitTree(context, { tree, parents: [head, tip], message, signs }), conflicts };
}

function withRefs<T>(root: string, refs: readonly string[], commits: string[], work: () => Promise<T>): Promise<T> {
  const change = (line: (ref: string, index: number) => string) =>
    git(root, ['update-ref', '--stdin'], { input: `${refs.map(line).join('\n')}\n` });
  return exclusively(`${root} ${refs[0]}`, () =>
    change((ref, index) => `update ${ref} ${commits[index]}`)
      .then(work)
      .finally(() => change((ref) => `delete ${ref}`)),
  );
}

/** The files in which `combine` left conflicts, if it made this commit. */
export async function conflictsIn(root: string, commit: string): Promise<string[]> {
  const [subject, , ...files] = (await git(root, ['log', '-1', '--format=%B', commit, '--'])).trim().split('\n');
  return subject === CONFLICTED ? files : [];
}

/** Those of the conflicts that a tree has not resolved. Work that was made without them in view has resolved none. */
export async function unresolved(root: string, conflicts: string[], workBase: string, tree: string): Promise<string[]> {
  const search = ['grep', '-lzE', '^(<{7}|>{7}) refs/hive/sides/', tree, '--', ...conflicts.map((f) => `:(literal)${f}`)];
  const [seen, marked] = await Promise.all([conflictsIn(root, workBase), gitFields(root, search, { expect: [1] })]);
  return conflicts.filter((file) => !seen.includes(file) || marked.includes(`${tree}:${file}`));
}
