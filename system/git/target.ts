// The target branch: where it is, and the one way in which it moves.
import { HiveError, messageOf } from '../../domain/errors.js';
import type { Landing } from '../../domain/landing/train.js';
import { exclusively } from '../locks.js';
import { runShell, type ShellResult } from '../processes/shell.js';
import type { Site } from '../project.js';
import { advanceBranch, changesBetween, localEdits, type Change } from './checkout.js';
import { git, isAncestor, resolveCommit } from './git.js';

/** With `push_remote` the target is the remote's branch, and this ref is hive's copy of it. */
const FETCHED = 'refs/hive/target';

const branchRef = (site: Site) => `refs/heads/${site.target}`;
export const targetRef = (site: Site) => (site.settings.push_remote ? FETCHED : branchRef(site));

/** A fetch or a push, with the user's own hooks and credentials, which can hang. */
export function talkToRemote(site: Site, verb: string, flags: string[], refs: string[]): Promise<ShellResult> {
  const args = [verb, '--no-recurse-submodules', ...flags, '--', site.settings.push_remote!, ...refs];
  const env = { GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C' };
  return runShell(site, { command: 'git', args, cwd: site.root, env, timeoutMs: site.settings.git_timeout });
}

export async function fetchRefs(site: Site, refs: string[]): Promise<void> {
  // Without an empty refmap git also updates the remote-tracking branch, and fails if a push is doing the same.
  const flags = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--refmap='];
  const { passed, ending, output } = await exclusively(`fetch ${site.root}`, () =>
    talkToRemote(site, 'fetch', flags, refs),
  );
  if (!passed) throw new HiveError(`git fetch from ${site.settings.push_remote} ${ending}: ${output}`);
}

/** The target's commit, and those of the other refs that exist, from one call of git. */
export async function targetTipAnd(site: Site, ...refs: string[]): Promise<[string, ...(string | undefined)[]]> {
  if (site.settings.push_remote) await fetchRefs(site, [`+${branchRef(site)}:${FETCHED}`]);
  const input = [targetRef(site), ...refs].map((ref) => `${ref}^{commit}\n`).join('');
  const found = await git(site.root, ['cat-file', '--batch-check=%(objectname)'], { input });
  const [tip, ...others] = found.split('\n').map((line) => (line.includes(' ') ? undefined : line));
  if (!tip) throw new HiveError(`The target branch "${site.target}" does not exist. Create it, or set target_branch.`);
  return [tip, ...others];
}

export const targetTip = async (site: Site): Promise<string> => (await targetTipAnd(site))[0];

/** A function that tells which of the user's files keep these changes from landing. A push minds none of them. */
export function filesInTheWay(site: Site): Promise<(changes: Change[]) => string[]> {
  return site.settings.push_remote ? Promise.resolve(() => []) : localEdits(site.root, branchRef(site));
}

/** Moves the target from exactly `from` to exactly `to`. Throws if that is refused for more than a local edit. */
export async function moveTarget(site: Site, from: string, to: string): Promise<Landing> {
  let refusal: Error | undefined;
  try {
    if (!site.settings.push_remote) await advanceBranch(site.root, branchRef(site), from, to);
    else if ((await targetTip(site)) === from) return await push(site, to).then(() => 'landed' as const);
  } catch (error) {
    refusal = error as Error;
  }
  // The user may have switched branches at that moment, or the answer to a push got lost. Only the target can tell.
  const tip = await targetTip(site);
  if (tip !== from) return tip === to || (await isAncestor(site.root, to, tip)) ? 'landed' : 'moved';
  const overlap = (await filesInTheWay(site))(await changesBetween(site.root, from, to));
  if (refusal && overlap.length === 0) throw refusal;
  return 'changed';
}

async function push(site: Site, commit: string): Promise<void> {
  const pushed = await talkToRemote(site, 'push', ['--quiet', '--no-follow-tags'], [`${commit}:${branchRef(site)}`]);
  if (!pushed.passed) {
    throw new HiveError(
      `${site.settings.push_remote} refused the push to ${site.target}: ${pushed.output || pushed.ending}`,
    );
  }
  const local = await resolveCommit(site.root, branchRef(site));
  if (!local || !(await isAncestor(site.root, local, commit))) return;
  await advanceBranch(site.root, branchRef(site), local, commit).catch((error: unknown) =>
    console.warn(`The local ${site.target} stays behind the remote: ${messageOf(error)}`),
  );
}
