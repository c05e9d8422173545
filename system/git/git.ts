import { setTimeout as sleep } from 'node:timers/promises';
import type { GitOptions, invokeGit } from './invoke.js';

export type { GitOptions };

/** Another git, at work in another worktree, was in the way for a moment. */
export const isLocked = (error: unknown) =>
  /\.lock': File exists|cannot lock references|could not lock config|failed to read .*commondir/.test(String(error));
const TRIES = 4;

/** Loaded on first use, since most commands never get here. */
let invoke: typeof invokeGit = async (...call) => (await import('./invoke.js')).invokeGit(...call);

/** From now on, git is run by this in place of the present process. */
export function runGitWith(runner: typeof invokeGit): void {
  invoke = runner;
}

const confinements = new Map<string, (cwd: string) => Promise<GitOptions>>();

/** Every later command in that folder also gets the config and the variables that `optionsFor` gives. */
export function confineGitIn(folder: string, optionsFor: (cwd: string) => Promise<GitOptions>): void {
  confinements.set(folder, optionsFor);
}

async function confined(cwd: string, options: GitOptions): Promise<GitOptions> {
  const more = await [...confinements].find(([folder]) => cwd.startsWith(`${folder}/`))?.[1](cwd);
  if (!more) return options;
  return { ...options, config: [...(options.config ?? []), ...more.config!], env: { ...options.env, ...more.env } };
}

export async function gitResult(cwd: string, args: string[], given: GitOptions = {}) {
  const options = await confined(cwd, given);
  for (let tries = 1; ; tries++) {
    try {
      return await invoke(cwd, args, options);
    } catch (error) {
      if (tries === TRIES || !isLocked(error)) throw error;
      await sleep(50 * tries);
    }
  }
}

/** What the command prints, without the last line end. Any failure throws. */
export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  return (await gitResult(cwd, args, options)).stdout.replace(/\n$/, '');
}

/** The fields that a command prints with `-z`. */
export async function gitFields(cwd: string, args: string[], options?: GitOptions): Promise<string[]> {
  return (await git(cwd, args, options)).split('\0').filter(Boolean);
}

export async function gitConfig(cwd: string, ...args: string[]): Promise<string | undefined> {
  return (await git(cwd, ['config', '--get', ...args], { expect: [1] })) || undefined;
}

export async function resolveCommit(cwd: string, name: string): Promise<string | undefined> {
  return (await git(cwd, ['rev-parse', '--quiet', '--verify', `${name}^{commit}`], { expect: [1] })) || undefined;
}

export async function isAncestor(cwd: string, ancestor: string, descendant: string): Promise<boolean> {
  return (await gitResult(cwd, ['merge-base', '--is-ancestor', ancestor, descendant], { expect: [1] })).code === 0;
}

const commonDirs = new Map<string, string>();

/** The git directory that all worktrees share. */
export async function commonDir(root: string): Promise<string> {
  if (!commonDirs.has(root))
    commonDirs.set(root, await git(root, ['rev-parse', '--path-format=absolute', '--git-common-dir']));
  return commonDirs.get(root)!;
}
