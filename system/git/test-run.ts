// Runs the test command on one commit, in the refinery's own worktree.
import { HiveError, messageOf } from '../../domain/errors.js';
import type { Trial } from '../../domain/landing/train.js';
import { isDiskFull } from '../files.js';
import { withPort } from '../processes/ports.js';
import { runShell } from '../processes/shell.js';
import { projectPath, type ProjectContext } from '../project.js';
import { findWorktree, leaseWorktree, saveWorktree, type Worktree } from './pool.js';
import { checkOut, prepareWorktree } from './prepare.js';
import { clearLocks } from './staging.js';
import { inWorktree } from './worktrees.js';

export const REFINERY_WORKTREE = 'refinery';

export interface TestRun {
  /** The end of the output, if the tests failed. */
  failure?: string;
  durationMs: number;
}

/** Makes the worktree ready to test a commit, or tells why it cannot be. */
async function whyUnready(context: ProjectContext, worktree: Worktree, commit: string, signal: AbortSignal) {
  try {
    clearLocks(context, worktree);
    await checkOut(worktree, commit);
    const failed = await prepareWorktree(context, worktree, { clean: true, signal });
    return failed && `setup_command ${failed.ending}.\n${failed.output}`;
  } catch (error) {
    if (signal.aborted || isDiskFull(error)) throw error;
    return messageOf(error);
  }
}

async function whyRed(context: ProjectContext, cwd: string, base: string, signal: AbortSignal) {
  const { test_command: command = '', test_timeout: timeoutMs } = context.settings;
  const job = { command, cwd, timeoutMs, signal, log: projectPath(context, 'logs', 'tests.log') };
  const { passed, ending, output } = await withPort((env) =>
    runShell(context, { ...job, env: { ...env, HIVE_BASE_COMMIT: base } }),
  );
  return passed ? undefined : `test_command ${ending}.\n${output}`;
}

/** Throws if the base itself cannot be checked out and set up. A change that breaks either is simply red. */
export function runTests(context: ProjectContext, { commit, base }: Trial, signal: AbortSignal): Promise<TestRun> {
  return inWorktree(context, REFINERY_WORKTREE, async () => {
    const started = Date.now();
    const worktree = await leaseWorktree(context, REFINERY_WORKTREE, base);
    const unready = await whyUnready(context, worktree, commit, signal);
    if (unready) {
      // The machine may be to blame, so the base has to show that it can still be set up.
      const broken = commit === base ? unready : await whyUnready(context, worktree, base, signal);
      if (broken) throw new HiveError(broken);
    }
    const output = unready ?? (await whyRed(context, worktree.path, base, signal));
    // An agent that reads it must look for those files in its own worktree, not in this one.
    return { failure: output?.replaceAll(`${worktree.path}/`, ''), durationMs: Date.now() - started };
  });
}

/** The next test run then starts from nothing. */
export function forgetSetUp(context: ProjectContext): void {
  const worktree = findWorktree(context, REFINERY_WORKTREE);
  if (worktree) saveWorktree(context, worktree, { setUp: undefined });
}
