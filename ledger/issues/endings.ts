import { hasEnded, type Issue } from '../../domain/issues/issue.js';
import { record } from '../events.js';
import type { Ledger } from '../ledger.js';
import { markLanded } from './attempts.js';
import { getIssue, overrule } from './issues.js';

/** `commit` is null for an issue that changed nothing: a report, or an epic. */
export function finalizeIssue(ledger: Ledger, issue: Issue, commit: string | null): void {
  overrule(ledger, issue, { status: 'finalized', stage: null, reason: null, paused: false, commit });
  markLanded(ledger, issue);
  if (issue.type === 'epic') record(ledger, 'epic_ended', { title: issue.title }, { issue: issue.id });
  else record(ledger, 'finalized', { commit }, { issue: issue.id, agent: issue.progress.agent });
  finalizeEpicIfDone(ledger, issue.parent);
}

export function finalizeEpicIfDone(ledger: Ledger, id: string | null): void {
  if (id === null) return;
  const epic = getIssue(ledger, id);
  const has = (statuses: string) =>
    ledger.count(`SELECT 1 FROM issues WHERE parent = :id AND status IN (${statuses}) LIMIT 1`, { id }) > 0;
  const isDone = has("'finalized', 'canceled'") && !has("'open', 'in_progress', 'blocked', 'done', 'escalated'");
  if (isDone && !hasEnded(epic.status)) finalizeIssue(ledger, epic, null);
}
