// The past as spans of time: who ran when, and what the refinery tested.
import { selectEvents } from '../events.js';
import type { Ledger } from '../ledger.js';
import { column } from '../table.js';
import { runs } from './runs.js';

interface Window {
  since: number;
  limit: number;
}

/** The latest runs that had not ended by `since`, oldest first. */
export function runsSince(ledger: Ledger, window: Window) {
  return ledger
    .all(
      runs.row.extend({ started_at: column.number, title: column.textOrNull }),
      `SELECT runs.*, issues.title FROM runs LEFT JOIN issues ON issues.id = runs.issue
       WHERE runs.project = :project AND started_at IS NOT NULL AND coalesce(ended_at, :since) >= :since
       ORDER BY started_at DESC LIMIT :limit`,
      window,
    )
    .reverse();
}

/** Oldest first. */
export function testsSince(ledger: Ledger, window: Window) {
  return selectEvents<'tested'>(
    ledger,
    `WHERE project = :project AND type = 'tested' AND at >= :since
       ORDER BY id DESC LIMIT :limit`,
    window,
  ).reverse();
}

/** Null if those tests passed. Only a test with the issue on top of the stack is a verdict on that issue. */
export function lastTestOutput(ledger: Ledger, issue: string): string | null {
  const sql = `SELECT detail FROM events WHERE project = :project AND type = 'tested' AND data ->> '$.issues[#-1]' = :issue
    ORDER BY id DESC LIMIT 1`;
  return ledger.column(column.textOrNull, sql, { issue })[0] ?? null;
}

/** The failed test runs of commits that held the issue, oldest first. `after` is an event's id, and `until` a time. */
export function redTestsOf(ledger: Ledger, issue: string, span: { after: number; until: number }) {
  return selectEvents<'tested'>(
    ledger,
    `WHERE project = :project AND type = 'tested' AND id > :after AND at <= :until AND NOT data ->> '$.passed'
       AND :issue IN (SELECT value FROM json_each(data, '$.issues')) ORDER BY id`,
    { issue, ...span },
  );
}
