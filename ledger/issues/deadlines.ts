import type { Claim, Issue } from '../../domain/issues/issue.js';
import { at } from '../../domain/issues/steering.js';
import { isoTime } from '../../domain/time.js';
import { findEntry } from '../landing/queue.js';
import type { Ledger } from '../ledger.js';
import { claimed, overrule } from './issues.js';
import { noteEscalation } from './progress.js';

export function escalate(ledger: Ledger, issue: Issue, reason: string): void {
  ledger.transaction(() => noteEscalation(ledger, overrule(ledger, issue, at('escalated', reason)), reason));
}

/** An issue that is landing at that very moment has made it. */
export function missDeadline(ledger: Ledger, claim: Claim): void {
  ledger.transaction(() => {
    const issue = claimed(ledger, claim);
    if (!issue || issue.stage === 'escalated' || findEntry(ledger, issue.id)?.landing) return;
    escalate(ledger, issue, `It missed its deadline, ${isoTime(issue.deadline)}.`);
  });
}

/** For issues that never started; the others' workflows keep their own timers. Gives the next such deadline. */
export function escalateOverdue(ledger: Ledger): number | undefined {
  const waiting = `FROM issues INDEXED BY issues_by_deadline
    WHERE project = :project AND status = 'open' AND deadline IS NOT NULL AND stage IS NULL AND type != 'epic'`;
  const overdue = () => ledger.all<Issue>(`SELECT * ${waiting} AND deadline <= :now`, { now: Date.now() });
  if (overdue().length > 0) {
    ledger.transaction(() => overdue().forEach((issue) => missDeadline(ledger, issue)));
  }
  return ledger.count(`SELECT min(deadline) ${waiting}`) || undefined;
}
