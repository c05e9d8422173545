// The issues around one issue, a few at a time, since an epic can hold tens of thousands.
import type { Issue } from '../../domain/issues/issue.js';
import type { Ledger } from '../ledger.js';
import { issues, UNFINISHED } from './issues.js';

export interface Some {
  first: Issue[];
  total: number;
}

function some(ledger: Ledger, where: string, order: string, values: { limit: number; [name: string]: unknown }): Some {
  const first = issues.select(ledger, `WHERE ${where} ORDER BY ${order} LIMIT :limit`, values);
  const isAll = first.length < values.limit;
  return { first, total: isAll ? first.length : ledger.count(`SELECT count(*) FROM issues WHERE ${where}`, values) };
}

/** Those that have started come first, then those that landed last, then those that are next. */
export function siblingsOf(ledger: Ledger, { id, parent }: Issue, limit: number): Some {
  const order = "stage IS NULL, status != 'finalized', iif(status = 'finalized', -updated_at, priority), seq";
  return some(ledger, "parent = :parent AND id != :id AND status != 'canceled'", order, { id, parent, limit });
}

export function waitingOn(ledger: Ledger, id: string, limit: number): Some {
  const where = `id IN (SELECT issue FROM dependencies WHERE blocker = :id) AND +${UNFINISHED}`;
  return some(ledger, where, 'seq', { id, limit });
}

/** Those that have started come first. */
export function unfinishedIssues(ledger: Ledger, limit: number): Some {
  return some(ledger, `project = :project AND ${UNFINISHED}`, 'stage IS NULL, priority, seq', { limit });
}
