// The target branch: where it is, and the one way in which it moves.
import { HiveError, messageOf } from '../../domain/errors.js';
import type { TargetMove } from '../../domain/landing/train.js';
import { exclusively } from '../locks.js';
import { runShell, type ShellResult } from '../processes/shell.js';
import type { ProjectContext } from '../project.js';
import { advanceBranch, changesBetween, localEdits, type Change } from './checkout.js';
import { git, isAncestor, resolveCommit } from './git.js';

const branchRef = ({ target }: ProjectContext) => `refs/heads/${target}`;

/** With `push_remote` the target is the remote's branch, and this ref is hive's copy of it. */
const fetchedRef = ({ target }: ProjectContext) => `refs/hive/targets/${encodeURIComponent(target)}`;

export const targetRef = (context: ProjectContext) => (context.settings.push_remote ? fetchedRef : branchRef)(context);

/** A fetch or a push, with the user's own hooks and credentials, which can hang. */
export function talkToRemote(
  context: ProjectContext,
  verb: string,
  flags: string[],
  refs: string[],
): Promise<ShellResult> {
  const args = [verb, '--no-recurse-submodules', ...flags, '--', context.settings.push_remote!, ...refs];
  const env = { GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C' };
  return runShell(context, { command: 'git', args, cwd: context.root, env, timeoutMs: context.settings.git_timeout });
}

export async function fetchRefs(context: ProjectContext, refs: string[]): Promise<void> {
  // Without an empty refmap git also updates the remote-tracking branch, and fails if a push is doing the same.
  const flags = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--refmap='];
  const { passed, ending, output } = await exclusively(`fetch ${context.root}`, () =>
    talkToRemote(context, 'fetch', flags, refs),
  );
  if (!passed) throw new HiveError(`git fetch from ${context.settings.push_remote} ${ending}: ${output}`);
}

/** The target's commit, and those of the other refs that exist, from one call of git. */
export async function targetTipAnd(
  context: ProjectContext,
  ...refs: string[]
): Promise<[string, ...(string | undefined)[]]> {
  if (context.settings.push_remote) await fetchRefs(context, [`+${branchRef(context)}:${fetchedRef(context)}`]);
  const input = [targetRef(context), ...refs].map((ref) => `${ref}^{commit}\n`).join('');
  const found = await git(context.root, ['cat-file', '--batch-check=%(objectname)'], { input });
  const [tip, ...others] = found.split('\n').map((line) => (line.includes(' ') ? undefined : line));
  if (!tip)
    throw new HiveError(`The target branch "${context.target}" does not exist. Create it, or set target_branch.`);
  return [tip, ...others];
}

export const targetTip = async (context: ProjectContext): Promise<string> => (await targetTipAnd(context))[0];

/** A function that tells which of the user's files keep these changes from landing. A push minds none of them. */
export function filesInTheWay(context: ProjectContext): Promise<(changes: Change[]) => string[]> {
  return context.settings.push_remote ? Promise.resolve(() => []) : localEdits(context.root, branchRef(context));
}

/** Moves the target from exactly `from` to exactly `to`. Throws if that is refused for more than a local edit. */
export async function moveTarget(context: ProjectContext, from: string, to: string): Promise<TargetMove> {
  let refusal: Error | undefined;
  try {
    if (!context.settings.push_remote) await advanceBranch(context.root, branchRef(context), from, to);
    else if ((await targetTip(context)) === from) return await push(context, to).then(() => 'landed' as const);
  } catch (error) {
    refusal = error as Error;
  }
  // The user may have switched branches at that moment, or the answer to a push got lost. Only the target can tell.
  const tip = await targetTip(context);
  if (tip !== from) return tip === to || (await isAncestor(context.root, to, tip)) ? 'landed' : 'moved';
  const overlap = (await filesInTheWay(context))(await changesBetween(context.root, from, to));
  if (refusal && overlap.length === 0) throw refusal;
  return 'changed';
}

async function push(context: ProjectContext, commit: string): Promise<void> {
  const pushed = await talkToRemote(
    context,
    'push',
    ['--quiet', '--no-follow-tags'],
    [`${commit}:${branchRef(context)}`],
  );
  if (!pushed.passed) {
    throw new HiveError(
      `${context.settings.push_remote} refused the push to ${context.target}: ${pushed.output || pushed.ending}`,
    );
  }
  const local = await resolveCommit(context.root, branchRef(context));
  if (!local || !(await isAncestor(context.root, local, commit))) return;
  await advanceBranch(context.root, branchRef(context), local, commit).catch((error: unknown) =>
    console.warn(`The local ${context.target} stays behind the remote: ${messageOf(error)}`),
  );
}

/** As it was last seen, which spares a fetch. */
export const knownTip = async (context: ProjectContext) =>
  (await resolveCommit(context.root, targetRef(context))) ?? targetTip(context);
