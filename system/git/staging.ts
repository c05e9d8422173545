// Turns whatever an agent left in its worktree into git objects, without the files that are not part of the work.
import { copyFileSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { leftovers } from '../backends/leftovers.js';
import type { ProjectLocation } from '../project.js';
import { git, gitFields, gitResult, isAncestor, resolveCommit, type GitOptions } from './git.js';
import { adminDir, type Worktree } from './pool.js';

export const RESULT_FILE = '.hive-result.jsonl';
export const NOTES_FILE = '.hive-notes.jsonl';

/** The message of the commits that hive makes to keep work safe. */
export const UNFINISHED = 'hive: unfinished work';

/** A line of a raw diff whose file is now a link to another repository. */
export const LINK = /^:\d+ 160000 /m;

export const branchOf = (name: string) => `hive-work/${name}`;
export const keptRef = (name: string) => `refs/hive/kept/${name}`;

/** Hive's own files, what agent programs leave of their own, what set-up made, and the user's ignored files. */
export function privatePaths({ setUp, copied = [] }: Worktree): string[] {
  const paths = [RESULT_FILE, NOTES_FILE, ...leftovers, ...(setUp?.paths ?? []), ...copied];
  return paths.map((path) => path.replace(/\/$/, ''));
}

export function isPrivate(worktree: Worktree, file: string): boolean {
  const isOwn = [RESULT_FILE, NOTES_FILE].some((name) => file.endsWith(`/${name}`));
  return isOwn || privatePaths(worktree).some((path) => `${file}/`.startsWith(`${path}/`));
}

/** Only call it when every process in the worktree has been ended: then any lock is stale. */
export function clearLocks(location: ProjectLocation, worktree: Worktree): void {
  const branchLock = join(location.gitDir, 'refs', 'heads', `${branchOf(worktree.name)}.lock`);
  for (const lock of ['index.lock', 'HEAD.lock', 'ORIG_HEAD.lock'])
    rmSync(join(adminDir(worktree), lock), { force: true });
  rmSync(branchLock, { force: true });
}

export interface Staged {
  files: string[];
  /** Lines added and removed. */
  lines: number;
}

export interface Staging extends Staged {
  /** Those of the files that are links to other repositories. */
  links: string[];
  /** What git could not add. */
  refused: string[];
}

/** How the index differs from a commit. Git prints a mode and a name for each file, and then each one's line counts. */
async function stagedChanges(path: string, base: string, options?: GitOptions) {
  const diff = ['diff-index', '--cached', '-z', '--no-renames', '--ignore-submodules=none', '--raw', '--numstat'];
  const fields = await gitFields(path, [...diff, base, '--'], options);
  const count = fields.length / 3;
  return fields.slice(2 * count).map((counts, index) => {
    const [raw, file] = [fields[2 * index]!, fields[2 * index + 1]!];
    const [added, removed] = counts.split('\t').map((lines) => Number(lines) || 0);
    return { file, isNew: raw.endsWith(' A'), isLink: LINK.test(raw), lines: added! + removed! };
  });
}

/** Stages everything, and tells what then differs from `base`. */
export async function stage(worktree: Worktree, base: string, options?: GitOptions): Promise<Staging> {
  const { path } = worktree;
  const { code } = await gitResult(path, ['add', '--all', '--ignore-errors'], { ...options, expect: [1] });
  const unstaged = ['ls-files', '-z', '--others', '--modified', '--exclude-standard'];
  const refused = code === 0 ? [] : await gitFields(path, unstaged, options);
  const changes = await stagedChanges(path, base, options);
  // A file that the project already tracks is part of the work, whatever its name.
  const unwanted = new Set(changes.filter(({ file, isNew }) => isNew && isPrivate(worktree, file)));
  if (unwanted.size > 0) {
    const input = [...unwanted].map(({ file }) => file).join('\0');
    await git(path, ['update-index', '--force-remove', '-z', '--stdin'], { ...options, input });
  }
  const kept = changes.filter((change) => !unwanted.has(change));
  return {
    files: kept.map(({ file }) => file),
    lines: kept.reduce((sum, { lines }) => sum + lines, 0),
    links: kept.filter(({ isLink }) => isLink).map(({ file }) => file),
    refused: refused.filter((file) => !isPrivate(worktree, file)),
  };
}

/** A commit of the worktree as it stands. It leaves the index and the branch alone, so an agent may be at work. */
export async function snapshot(worktree: Worktree): Promise<string> {
  const { path } = worktree;
  const [index, copy] = [join(adminDir(worktree), 'index'), join(adminDir(worktree), 'hive-index')];
  for (const stale of [copy, `${copy}.lock`]) rmSync(stale, { force: true });
  if (existsSync(index)) copyFileSync(index, copy);
  const env = { GIT_INDEX_FILE: copy };
  const head = await git(path, ['rev-parse', 'HEAD']);
  const { files } = await stage(worktree, head, { env });
  if (files.length === 0) return head;
  const tree = await git(path, ['write-tree'], { env });
  return git(path, ['commit-tree', tree, '-p', head, '-m', UNFINISHED]);
}

/** For when HEAD has left the worktree's branch: commits that only the branch holds get a ref of their own. */
export async function keepLeftCommits({ path, name, base }: Worktree): Promise<void> {
  const tip = await resolveCommit(path, `refs/heads/${branchOf(name)}`);
  if (!tip || tip === base || (await isAncestor(path, tip, 'HEAD'))) return;
  await git(path, ['update-ref', keptRef(`${name}_${tip.slice(0, 8)}`), tip]);
}

/** Puts the worktree back on its own branch, as it stands, wherever the agent left HEAD. Gives HEAD's commit. */
export async function settleHead(worktree: Worktree): Promise<string> {
  const { path } = worktree;
  const branch = `refs/heads/${branchOf(worktree.name)}`;
  const isIn = (state: string) => existsSync(join(adminDir(worktree), state));
  if (isIn('rebase-merge') || isIn('rebase-apply')) await git(path, ['rebase', '--quit']);
  const [head, ref] = (await git(path, ['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD'])).split('\n') as [
    string,
    string,
  ];
  if (ref !== branch) {
    await keepLeftCommits(worktree);
    await git(path, ['update-ref', branch, head]);
    await git(path, ['symbolic-ref', 'HEAD', branch]);
  }
  return ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD'].some(isIn) ? commitUnfinished(worktree) : head;
}

/** Commits everything with no hook and no signature. Such a commit never lands. */
export async function commitUnfinished(worktree: Worktree): Promise<string> {
  await stage(worktree, 'HEAD');
  await git(worktree.path, ['commit', '--quiet', '--no-gpg-sign', '--allow-empty', '--message', UNFINISHED]);
  return git(worktree.path, ['rev-parse', 'HEAD']);
}
