// Finds the project that a folder belongs to. Every command starts here, so git is called without a library to load.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { Config } from '../domain/config.js';
import { HiveError, InputError } from '../domain/errors.js';
import { Ledger } from '../ledger/ledger.js';
import { changeProject, enterProject, getProject } from '../ledger/projects.js';
import { withoutRepository } from '../system/git/environment.js';
import type { ProjectContext, ProjectLocation } from '../system/project.js';

const OLDEST_GIT = [2, 38];

function runGit(cwd: string, args: string[]) {
  const result = spawnSync('git', args, {
    cwd,
    env: { ...withoutRepository(process.env), LC_ALL: 'C' },
    encoding: 'utf8',
  });
  if (result.error)
    throw new HiveError(`git cannot be run (${result.error.message}). Install git, and put it on PATH.`);
  return result;
}

/** What git prints, or nothing if it fails. */
function askGit(cwd: string, ...args: string[]): string | undefined {
  const { status, stdout } = runGit(cwd, args);
  return status === 0 ? stdout.replace(/\n$/, '') : undefined;
}

export function findHiveHome(env: NodeJS.ProcessEnv): string {
  const hiveHome = resolve(env.HIVE_HOME || join(env.HOME || homedir(), '.hive'));
  mkdirSync(hiveHome, { recursive: true, mode: 0o700 });
  return realpathSync(hiveHome);
}

/** The user's own checkout, from whichever of its subfolders or linked worktrees. */
function findRepository(folder: string): Pick<ProjectLocation, 'root' | 'gitDir'> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new InputError(`There is no folder ${folder}.`);
  const { status, stdout, stderr } = runGit(folder, [
    'rev-parse',
    '--path-format=absolute',
    '--git-common-dir',
    '--git-dir',
    '--show-toplevel',
  ]);
  if (status !== 0) {
    if (!stderr.includes('not a git repository')) throw new InputError(`git refuses ${folder}: ${stderr.trim()}`);
    throw new InputError(`${folder} is not in a git repository. Run \`git init\` there, or name one with --project.`);
  }
  const [gitDir = '', ownDir, top = ''] = stdout.trimEnd().split('\n');
  if (!existsSync(gitDir)) throw new InputError(`Hive needs git ${OLDEST_GIT.join('.')} or later. Upgrade git.`);
  if (ownDir === gitDir) return { root: top, gitDir };
  if (basename(gitDir) === '.git') return { root: dirname(gitDir), gitDir };
  // A submodule says where its checkout is. The worktrees of a bare repository have no first among them.
  const checkout = askGit(folder, 'config', '--file', join(gitDir, 'config'), 'core.worktree');
  return { root: checkout ? resolve(gitDir, checkout) : top, gitDir };
}

export const openLedger = (hiveHome: string) => new Ledger(join(hiveHome, 'ledger.db'));

export function openProject(folder: string, env: NodeJS.ProcessEnv): { location: ProjectLocation; ledger: Ledger } {
  const repository = findRepository(resolve(folder));
  const hiveHome = findHiveHome(env);
  const ledger = openLedger(hiveHome);
  enterProject(ledger, repository.root);
  const target_branch = getProject(ledger).target_branch ? undefined : defaultBranch(repository.root);
  if (target_branch) changeProject(ledger, { target_branch });
  return { location: { hiveHome, project: ledger.project, ...repository }, ledger };
}

const hasBranch = (root: string, name: string) =>
  askGit(root, 'rev-parse', '--verify', '--quiet', `refs/heads/${name}`) !== undefined;

/** The remote's default branch, else the one that is checked out. */
function defaultBranch(root: string): string | undefined {
  const heads = askGit(root, 'for-each-ref', '--format=%(symref)', 'refs/remotes/*/HEAD')?.split('\n') ?? [];
  const head = heads.find((ref) => ref.startsWith('refs/remotes/origin/')) ?? heads[0];
  const names = [head?.replace(/^refs\/remotes\/[^/]+\//, ''), askGit(root, 'branch', '--show-current')];
  return names.find((name) => name && hasBranch(root, name));
}

export function contextOf(location: ProjectLocation, ledger: Ledger, { settings, team }: Config): ProjectContext {
  return {
    ...location,
    settings,
    team,
    target: settings.target_branch ?? getProject(ledger).target_branch ?? '',
    host: null,
  };
}

/** Why no work could land in this repository, with the command that mends it. */
export function repositoryProblem({ root, target, settings }: ProjectContext): string | undefined {
  const [major = 0, minor = 0] = askGit(root, 'version')!.match(/\d+/g)!.map(Number);
  if (major * 1000 + minor < OLDEST_GIT[0]! * 1000 + OLDEST_GIT[1]!) {
    return `This is git ${major}.${minor}, and hive needs ${OLDEST_GIT.join('.')} or later. Upgrade git.`;
  }
  if (!askGit(root, 'rev-list', '--all', '--max-count=1')) {
    return 'This repository has no commit yet. Make one: `git commit --allow-empty -m "First commit"`.';
  }
  if (
    ['AUTHOR', 'COMMITTER'].some((who) => !askGit(root, '-c', 'user.useConfigOnly=true', 'var', `GIT_${who}_IDENT`))
  ) {
    return 'Git does not know who commits. Run `git config user.name "Your Name"` and `git config user.email you@example.com`.';
  }
  if (!target) return 'No branch is checked out, so there is no target. Run `git switch BRANCH`, or set target_branch.';
  const remote = settings.push_remote;
  if (remote && !askGit(root, 'remote', 'get-url', '--', remote)) {
    return `push_remote is "${remote}", and there is no such remote. Run \`git remote add ${remote} URL\`.`;
  }
  if (remote || hasBranch(root, target)) return undefined;
  return `The target branch "${target}" does not exist. Run \`git branch ${target}\`, or set target_branch.`;
}
