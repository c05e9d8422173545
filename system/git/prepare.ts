// What a checkout needs before anything can run in it: submodules, the user's ignored files, and `setup_command`.
import { createHash } from 'node:crypto';
import { cpSync, existsSync, lstatSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { execa } from 'execa';
import { readExcerpt } from '../files.js';
import { withPort } from '../processes/ports.js';
import { runShell, type ShellJob, type ShellResult } from '../processes/shell.js';
import type { ProjectContext } from '../project.js';
import { git, gitFields } from './git.js';
import { adminDir, saveWorktree, type Worktree } from './pool.js';
import { updateSubmodules } from './submodules.js';

const LOCK_FILES = [
  ...['*.lock', '*.lockb', '*.lockfile', '*-lock.*', '*.lock.*', 'npm-shrinkwrap.json', 'Package.resolved', 'go.sum'],
  ...['package.json', 'requirements*.txt', 'pyproject.toml', 'pom.xml', 'build.gradle*', 'Makefile'],
].map((name) => `:(glob)**/${name}`);
/** What set-up puts here is built from the source, so it is stale in any other checkout. */
const BUILD_OUTPUT = /(^|\/)(dist|build|out|\.next)\/$/;
/** Tools keep these inside an install, and key them by content. */
const INNER_CACHES = ['.cache', '.vite*', '__pycache__'];

const stampFile = (worktree: Worktree) => join(adminDir(worktree), 'hive-set-up');
const excluding = (patterns: string[]) => patterns.map((pattern) => `--exclude=${pattern}`);
export const asPattern = (path: string) => `/${path.replace(/[\\*?[\]!# ]/g, '\\$&')}`;

/** The files of the project that a command names, such as its script. */
function filesNamedIn(command: string, root: string): string[] {
  const paths = (command.match(/[\w./-]{1,200}/g) ?? []).map((word) => relative(root, resolve(root, word)));
  return paths.filter(
    (path) => !path.startsWith('..') && existsSync(join(root, path)) && !lstatSync(join(root, path)).isDirectory(),
  );
}

async function setUpKey(command: string, { path }: Worktree): Promise<string> {
  const locks = await git(path, ['ls-files', '--stage', '--', ...LOCK_FILES, ...filesNamedIn(command, path)]);
  return createHash('sha256').update(`${command}\n${locks}`).digest('hex');
}

/** Whether all that set-up made is still there, and nothing has been added to it or changed since. */
async function isUntouched(worktree: Worktree, paths: string[]): Promise<boolean> {
  if (paths.length === 0) return true;
  if (paths.some((path) => BUILD_OUTPUT.test(path))) return false;
  const prune = INNER_CACHES.flatMap((name) => ['-name', name, '-prune', '-o']);
  const roots = paths.map((path) => `./${path.replace(/\/$/, '')}`);
  const changed = ['!', '-type', 'd', '-cnewer', stampFile(worktree), '-print', '-quit'];
  const found = await execa('find', [...roots, ...prune, ...changed], { cwd: worktree.path, reject: false });
  return !found.failed && found.stdout === '';
}

/** Ignored files of the user's checkout that match the patterns, which are written as in `.gitignore`. */
async function copyFiles({ root, settings }: ProjectContext, { path }: Worktree): Promise<string[]> {
  const listed = readExcerpt(join(root, '.worktreeinclude'), 65_536)?.text.split('\n') ?? [];
  const patterns = settings.copy_files ?? listed.map((line) => line.trim()).filter((line) => /^[^#]/.test(line));
  if (patterns.length === 0) return [];
  const matching = await gitFields(root, ['ls-files', '-z', '--others', '--ignored', ...excluding(patterns)]);
  if (matching.length === 0) return [];
  // Asked of the worktree, where a file that is not ignored would end up in a commit.
  const ignored = await gitFields(path, ['check-ignore', '-z', '--stdin'], { input: matching.join('\0'), expect: [1] });
  for (const file of ignored)
    cpSync(join(root, file), join(path, file), { recursive: true, dereference: true, force: false });
  return ignored;
}

/** What can end `setup_command`, and where its output goes. */
export type Oversight = Pick<ShellJob, 'signal' | 'log'>;

export interface Preparation extends Oversight {
  /** First remove all that an earlier user of the worktree left, but for an untouched install and `cache_paths`. */
  clean: boolean;
}

/** Gives the result of `setup_command` if that failed. */
export async function prepareWorktree(
  context: ProjectContext,
  worktree: Worktree,
  { clean, ...oversight }: Preparation,
): Promise<ShellResult | undefined> {
  const { setup_command: command, cache_paths: caches, test_timeout: timeoutMs } = context.settings;
  const key = command && (await setUpKey(command, worktree));
  if (clean) {
    const { setUp } = worktree;
    const kept = setUp && setUp.key === key && (await isUntouched(worktree, setUp.paths)) ? setUp : undefined;
    if (kept !== setUp) saveWorktree(context, worktree, { setUp: undefined });
    await git(worktree.path, ['clean', '-ffdxq', ...excluding([...caches, ...(kept?.paths.map(asPattern) ?? [])])]);
  }
  await updateSubmodules(context, worktree.path, context.root, clean);
  const copied = [...new Set([...(await copyFiles(context, worktree)), ...((!clean && worktree.copied) || [])])];
  if (copied.join() !== (worktree.copied ?? []).join()) saveWorktree(context, worktree, { copied });
  if (!command || !key || worktree.setUp?.key === key) return undefined;

  const strays = () => gitFields(worktree.path, ['ls-files', '-z', '--others', '--directory', ...excluding(caches)]);
  const before = new Set(clean ? copied : await strays());
  const result = await withPort((env) =>
    runShell(context, { command, cwd: worktree.path, env, timeoutMs, ...oversight }),
  );
  if (!result.passed) return result;
  const made = (await strays()).filter((path) => !before.has(path));
  writeFileSync(stampFile(worktree), key);
  saveWorktree(context, worktree, { setUp: { key, paths: [...new Set([...(worktree.setUp?.paths ?? []), ...made])] } });
  return undefined;
}

/** Makes a worktree hold exactly one commit, on a branch or detached. Whatever was in it is gone. */
export async function checkOut(worktree: Worktree, commit: string, branch?: string): Promise<void> {
  if (['rebase-merge', 'rebase-apply'].some((state) => existsSync(join(adminDir(worktree), state)))) {
    await git(worktree.path, ['rebase', '--quit']);
  }
  const where = branch ? ['--no-track', '--ignore-other-worktrees', '-B', branch] : ['--detach'];
  await git(worktree.path, ['checkout', '--quiet', '--force', ...where, commit, '--']);
}
