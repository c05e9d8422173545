import { setTimeout as sleep } from 'node:timers/promises';
import type { GitExit, RunGit } from './call.js';

/** Hive's own bookkeeping takes none of the liberties that a user may have configured. */
const CONFIG = [
  'gc.auto=0',
  'maintenance.auto=false',
  'merge.autoStash=false',
  'merge.verifySignatures=false',
  'pull.twohead=ort',
  'rerere.enabled=false',
  'submodule.recurse=false',
  'log.showSignature=false',
  'color.ui=false',
];

export interface GitOptions {
  config?: string[];
  env?: Record<string, string>;
  input?: string;
  /** Hive's own bookkeeping runs no hook, unless this is set. */
  hooks?: boolean;
  /** Exit codes that are answers, not errors. */
  expect?: number[];
}

/** Another git, at work in another worktree, was in the way for a moment. */
export const isLocked = (error: unknown) =>
  /\.lock': File exists|cannot lock references|could not lock config|failed to read .*commondir/.test(String(error));
const TRIES = 4;

/** Loaded on first use, since most commands never get here. */
let invoke: RunGit = async (call) => (await import('./invoke.js')).invokeGit(call);

/** From now on, git is run by this in place of the present process. */
export function runGitWith(runner: RunGit): void {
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

export async function gitResult(cwd: string, args: string[], given: GitOptions = {}): Promise<GitExit> {
  const { hooks, input, expect = [], ...options } = await confined(cwd, given);
  const config = [...CONFIG, ...(hooks ? [] : ['core.hooksPath=/dev/null']), ...(options.config ?? [])];
  const env = { LC_ALL: 'C', GIT_OPTIONAL_LOCKS: '0', ...options.env };
  for (let tries = 1; ; tries++) {
    const exit = await invoke({ cwd, config, args, env, input });
    const [code, stderr] = [exit.code, exit.stderr.trim()];
    if (code === 0 || expect.includes(code)) return { ...exit, stderr };
    if (tries === TRIES || !isLocked(stderr)) throw new Error(`git ${args[0]}: ${stderr || `exit code ${code}`}`);
    await sleep(50 * tries);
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
