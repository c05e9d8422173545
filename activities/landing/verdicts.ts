// Keeps the results of test runs, and what is known of the target.
import { createHash } from 'node:crypto';
import type { Trial, Verdict } from '../../domain/landing/train.js';
import { evidenceText, record } from '../../ledger/events.js';
import { liftExpiredHold, liftHold, placeHold } from '../../ledger/holds.js';
import type { Ledger } from '../../ledger/ledger.js';
import { changeProject } from '../../ledger/projects.js';
import type { ProjectContext } from '../../system/project.js';
import type { Services } from '../services.js';

/** A commit is only known to be green under the command that passed on it. */
export function greenMark({ settings }: ProjectContext, commit: string): string {
  return createHash('sha256').update(`${commit} ${settings.test_command}`).digest('hex');
}

export async function judgeCommit(
  { context, ledger, repository }: Services,
  trial: Trial,
  signal: AbortSignal,
): Promise<Verdict> {
  const { commit, issues } = trial;
  const { failure, durationMs } = await repository.test(trial, signal);
  liftExpiredHold(ledger, 'set-up');
  const tested = { commit, passed: !failure, issues, duration_ms: durationMs };
  const evidence = record(ledger, 'tested', tested, { detail: failure });
  return failure ? { kind: 'red', evidence } : { kind: 'green', mark: greenMark(context, commit) };
}

export function noteGreenTarget(ledger: Ledger, mark: string): void {
  ledger.transaction(() => {
    changeProject(ledger, { green: mark, red: null });
    liftHold(ledger, 'red target');
  });
}

export function noteRedTarget({ context, ledger, repository }: Services, commit: string, evidence: number): void {
  const output = evidenceText(ledger, evidence);
  const reason = [
    `The target branch ${context.target} is red at ${commit.slice(0, 8)}, so only critical issues start.`,
    'Mend it, or file a fix with `hive create --priority critical`. `hive resume` tests it again.',
    output.length > 1500 ? `…${output.slice(-1500)}` : output,
  ].join('\n');
  ledger.transaction(() => {
    changeProject(ledger, { green: null, red: commit });
    placeHold(ledger, 'red target', { reason, person: true });
  });
  // The install may be what is broken, so the next run starts from nothing.
  repository.forgetSetUp();
}
