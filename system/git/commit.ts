// Makes an attempt's work one commit, with the project's own hooks, and judges it by code.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Cause, Work } from '../../domain/issues/issue.js';
import { listSome } from '../../domain/text.js';
import { isDiskFull, readExcerpt } from '../files.js';
import { runShell, type ShellResult } from '../processes/shell.js';
import type { ProjectContext } from '../project.js';
import { git, gitFields } from './git.js';
import { saveWorktree, type Worktree } from './pool.js';
import { asPattern } from './prepare.js';
import { clearLocks, privatePaths, settleHead, stage, UNFINISHED, type Staged } from './staging.js';
import { whyLeftBehind } from './submodules.js';
import { knownTip } from './target.js';

export interface WorkFailure {
  kind: 'failed';
  cause: Cause;
  reason: string;
  detail?: string;
}

export type Committed = { kind: 'committed'; work: Work & Staged } | WorkFailure;

export interface Label {
  issue: string;
  title: string;
  /** The agent's own `commit_message`. */
  message?: string;
}

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];
const LARGEST_SCANNED = 5_000_000;
const MARKERS = [/^<{7}( |$)/m, /^>{7}( |$)/m];

/** The files that have conflict markers now and had none before. */
async function withNewMarkers({ path }: Worktree, base: string, files: string[]): Promise<string[]> {
  const marked = files.filter((file) => {
    const text = readExcerpt(join(path, file), LARGEST_SCANNED)?.text ?? '';
    return MARKERS.some((marker) => marker.test(text));
  });
  if (marked.length === 0) return [];
  const search = ['grep', '-lzE', '^(<{7}|>{7})( |$)', base, '--', ...marked.map((file) => `:(literal)${file}`)];
  const before = await gitFields(path, search, { expect: [1] });
  return marked.filter((file) => !before.includes(`${base}:${file}`));
}

async function commitMessage({ path }: Worktree, range: string | undefined, label: Label): Promise<string> {
  const log = ['log', '-z', '--first-parent', '--no-merges', '--format=%B'];
  const own = range && !label.message?.trim() ? await gitFields(path, [...log, range, '--']) : [];
  const texts = [label.message, ...own.filter((message) => !message.startsWith(UNFINISHED))];
  // Only hive says which issue a commit belongs to.
  const cleaned = texts.map((text) => text?.replace(/^Hive-Issue:.*$/gim, '').trim());
  const text = cleaned.find(Boolean) ?? label.title.replace(/^Hive-Issue:/i, 'Hive-Issue');
  const endsInTrailers = /\n(\n[\w-]+: .*)+$/.test(text.slice(-2000));
  return `${text}${endsInTrailers ? '' : '\n'}\nHive-Issue: ${label.issue}\n`;
}

const hooksPaths = new Map<string, string>();

/** The hooks of the user's checkout. Those in a worktree could have been rewritten by its agent, or never installed. */
async function hooksPath({ root }: ProjectContext): Promise<string> {
  const ask = () => git(root, ['rev-parse', '--path-format=absolute', '--git-path', 'hooks'], { hooks: true });
  if (!hooksPaths.has(root)) hooksPaths.set(root, await ask());
  return hooksPaths.get(root)!;
}

/** Gives the commit, or how the hooks refused it. Only hooks can hang or leave children, and so need watching. */
async function commit(
  context: ProjectContext,
  cwd: string,
  input: string,
  signal?: AbortSignal,
): Promise<string | ShellResult> {
  // The refinery makes the commit that lands, and signs that one.
  const args = ['commit', '--no-gpg-sign', '--cleanup=whitespace', '--file=-'];
  const hooks = await hooksPath(context);
  if (!COMMIT_HOOKS.some((hook) => existsSync(join(hooks, hook)))) {
    // It prints "[BRANCH COMMIT] SUBJECT".
    return /(\w{40,})\]/.exec(await git(cwd, args, { input, config: ['core.abbrev=no'] }))![1]!;
  }
  const config = [`core.hooksPath=${hooks}`, 'gc.auto=0', 'maintenance.auto=false'].flatMap((c) => ['-c', c]);
  const job = { command: 'git', args: [...config, ...args, '--quiet'], cwd, input, signal };
  const result = await runShell(context, { ...job, timeoutMs: context.settings.git_timeout });
  return result.passed ? git(cwd, ['rev-parse', 'HEAD']) : result;
}

export async function commitWork(
  context: ProjectContext,
  worktree: Worktree,
  label: Label,
  signal?: AbortSignal,
): Promise<Committed> {
  const { path } = worktree;
  clearLocks(context, worktree);
  const head = await settleHead(worktree);
  // The agent may have merged a newer target itself.
  const base =
    head === worktree.base ? head : await git(path, ['merge-base', head, await knownTip(context), worktree.base!]);
  const { links, refused: unadded, ...staged } = await stage(worktree, base);
  const incomplete =
    unadded.length > 0
      ? `git cannot add ${listSome(unadded)}. A file must be readable, and a folder must not have a .git of its own.`
      : await whyLeftBehind(path, links);
  if (incomplete) return { kind: 'failed', cause: 'check', reason: incomplete };
  if (staged.files.length === 0)
    return { kind: 'failed', cause: 'no_change', reason: 'It reported success, but there is no diff.' };
  const marked = await withNewMarkers(worktree, base, staged.files);
  if (marked.length > 0)
    return { kind: 'failed', cause: 'check', reason: `Conflict markers are left in ${listSome(marked)}.` };

  const input = await commitMessage(worktree, head === base ? undefined : `${base}..${head}`, label);
  if (head !== base) await git(path, ['reset', '--quiet', '--soft', base]);
  const made = await commit(context, path, input, signal);
  if (typeof made !== 'string') {
    clearLocks(context, worktree);
    await git(path, ['reset', '--quiet', '--soft', head]);
    return failure('hook', "The repository's hooks refused the commit: git commit", made);
  }
  if (base !== worktree.base) saveWorktree(context, worktree, { base });
  return { kind: 'committed', work: { commit: made, base, ...staged } };
}

function failure(cause: Cause, what: string, { ending, output }: ShellResult): WorkFailure {
  if (isDiskFull(output)) throw new Error(output);
  return { kind: 'failed', cause, reason: `${what} ${ending}.`, detail: output };
}

export interface Check {
  setting: 'check_command' | 'test_command';
  env: NodeJS.ProcessEnv;
  log: string;
  signal?: AbortSignal;
}

/** Runs a command on committed work, and removes what it leaves that would pass for part of the work. */
export async function check(context: ProjectContext, worktree: Worktree, work: Work, { setting, env, ...job }: Check) {
  const { [setting]: command, test_timeout: timeoutMs } = context.settings;
  if (!command) return undefined;
  const cwd = worktree.path;
  const result = await runShell(context, {
    ...job,
    command,
    cwd,
    timeoutMs,
    env: { ...env, HIVE_BASE_COMMIT: work.base },
  });
  clearLocks(context, worktree);
  await git(cwd, ['reset', '--quiet', '--hard', work.commit]);
  await git(cwd, ['clean', '-fdq', ...privatePaths(worktree).map((path) => `--exclude=${asPattern(path)}`)]);
  return result.passed ? undefined : failure('check', setting, result);
}
