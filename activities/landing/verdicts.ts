// Runs the test command in the refinery's own worktree, and keeps what is known of the target.
import { createHash } from 'node:crypto';
import { HiveError, messageOf } from '../../domain/errors.js';
import type { Verdict } from '../../domain/landing/train.js';
import { evidenceText, record } from '../../ledger/events.js';
import { liftExpiredHold, liftHold, placeHold } from '../../ledger/holds.js';
import type { Ledger } from '../../ledger/ledger.js';
import { changeProject } from '../../ledger/projects.js';
import { isDiskFull } from '../../system/files.js';
import { checkOut, furnish } from '../../system/git/prepare.js';
import { findWorktree, leaseWorktree, saveWorktree, type Worktree } from '../../system/git/pool.js';
import { clearLocks } from '../../system/git/staging.js';
import { inWorktree } from '../../system/git/worktrees.js';
import { withPort } from '../../system/processes/ports.js';
import { runShell } from '../../system/processes/shell.js';
import { projectPath, type Site } from '../../system/project.js';

export const REFINERY_WORKTREE = 'refinery';

export interface Trial {
  commit: string;
  /** The target's tip, and the issues that `commit` adds to it. */
  base: string;
  issues: string[];
}

/** A commit is only known to be green under the command that passed on it. */
export function greenMark({ settings }: Site, commit: string): string {
  return createHash('sha256').update(`${commit} ${settings.test_command}`).digest('hex');
}

/** Makes the worktree ready to test a commit, or tells why it cannot be. */
async function prepare(
  site: Site,
  worktree: Worktree,
  commit: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  try {
    clearLocks(site, worktree);
    await checkOut(worktree, commit);
    const failed = await furnish(site, worktree, { clean: true, signal });
    return failed && `setup_command ${failed.ending}.\n${failed.output}`;
  } catch (error) {
    if (signal.aborted || isDiskFull(error)) throw error;
    return messageOf(error);
  }
}

/** Gives the end of the output if the tests fail. */
async function runTestCommand(site: Site, cwd: string, base: string, signal: AbortSignal): Promise<string | undefined> {
  const { test_command: command = '', test_timeout: timeoutMs } = site.settings;
  const job = { command, cwd, timeoutMs, signal, log: projectPath(site, 'logs', 'tests.log') };
  const { passed, ending, output } = await withPort((env) =>
    runShell(site, { ...job, env: { ...env, HIVE_BASE_COMMIT: base } }),
  );
  return passed ? undefined : `test_command ${ending}.\n${output}`;
}

/** Throws if the target itself cannot be checked out and set up. A change that breaks either is simply red. */
export function runTests(
  site: Site,
  ledger: Ledger,
  { commit, base, issues }: Trial,
  signal: AbortSignal,
): Promise<Verdict> {
  return inWorktree(site, REFINERY_WORKTREE, async () => {
    const started = Date.now();
    const worktree = await leaseWorktree(site, REFINERY_WORKTREE, base);
    const unready = await prepare(site, worktree, commit, signal);
    if (unready) {
      // The fault may be the machine's, so the target has to show that it can still be set up.
      const broken = commit === base ? unready : await prepare(site, worktree, base, signal);
      if (broken) throw new HiveError(broken);
    }
    const output = unready ?? (await runTestCommand(site, worktree.path, base, signal));
    // An agent that reads it must look for those files in its own worktree, not in this one.
    const detail = output?.replaceAll(`${worktree.path}/`, '');
    liftExpiredHold(ledger, 'set-up');
    const tested = { commit, passed: !detail, issues, duration_ms: Date.now() - started };
    const evidence = record(ledger, 'tested', tested, { detail });
    return detail ? { kind: 'red', evidence } : { kind: 'green', mark: greenMark(site, commit) };
  });
}

export function noteGreenTarget(ledger: Ledger, mark: string): void {
  ledger.transaction(() => {
    changeProject(ledger, { green: mark, red: null });
    liftHold(ledger, 'red target');
  });
}

export function noteRedTarget(site: Site, ledger: Ledger, commit: string, evidence: number): void {
  const output = evidenceText(ledger, evidence);
  const reason = [
    `The target branch ${site.target} is red at ${commit.slice(0, 8)}, so only critical issues start.`,
    'Mend it, or file a fix with `hive create --priority critical`. `hive resume` tests it again.',
    output.length > 1500 ? `…${output.slice(-1500)}` : output,
  ].join('\n');
  ledger.transaction(() => {
    changeProject(ledger, { green: null, red: commit });
    placeHold(ledger, 'red target', { reason, person: true });
  });
  // The install may be what is broken, so the next run starts from nothing.
  const worktree = findWorktree(site, REFINERY_WORKTREE);
  if (worktree) saveWorktree(site, worktree, { setUp: undefined });
}
