import * as z from 'zod';
import { InputError } from '../../domain/errors.js';
import { checkNewBlocker } from '../../domain/issues/edits.js';
import { describeCycle, findCycle } from '../../domain/issues/graph.js';
import { statuses, type Issue, type IssueState } from '../../domain/issues/issue.js';
import { wakeAll } from '../agents/waiters.js';
import { record } from '../events.js';
import type { Ledger } from '../ledger.js';
import { column } from '../table.js';
import { getIssue, issues, UNFINISHED, withEpics } from './issues.js';

export function blockerIds(ledger: Ledger, id: string): string[] {
  return ledger.column(column.text, 'SELECT blocker FROM dependencies WHERE issue = :id ORDER BY rowid', { id });
}

/** Its own blockers, and those of the epics that it is in. */
export function blockersOf(ledger: Ledger, issue: Issue): Issue[] {
  return withEpics(ledger, issue).flatMap(({ id }) =>
    blockerIds(ledger, id).map((blocker) => getIssue(ledger, blocker)),
  );
}

const blockerRow = z.object({ id: column.text, status: z.enum(statuses) });

/** In place of a blocker that has landed on its epic's own branch, that epic. */
export function unfinishedBlockers(ledger: Ledger, id: string): IssueState['blockers'] {
  const sql = `SELECT DISTINCT awaited.id, awaited.status FROM dependencies JOIN issues named ON named.id = blocker
    JOIN issues awaited ON awaited.id = coalesce(named.progress ->> 'landedIn', named.id)
    WHERE issue = :id AND awaited.${UNFINISHED} ORDER BY dependencies.rowid`;
  return ledger.all(blockerRow, sql, { id });
}

/** An epic counts, since its children may have started. */
export function hasStartedDependent(ledger: Ledger, id: string): boolean {
  const sql =
    "SELECT 1 FROM dependencies JOIN issues ON id = issue WHERE blocker = :id AND (stage IS NOT NULL OR type = 'epic')";
  return ledger.count(sql, { id }) > 0;
}

const isBlocked = (alias: string) => `EXISTS (
  SELECT 1 FROM dependencies JOIN issues blockers ON blockers.id = blocker
  WHERE issue = ${alias}.id AND blockers.${UNFINISHED})`;

/** The ready queue, by priority and then age. The index leaves out those that `whyWaiting` would surely hold back. */
export function readyIssues(ledger: Ledger, limit = -1): Issue[] {
  return ledger.all(
    issues.row,
    `WITH RECURSIVE held_epics (id) AS (
       SELECT id FROM issues epic INDEXED BY epics
       WHERE project = :project AND type = 'epic' AND status = 'open' AND (paused OR ${isBlocked('epic')})
       UNION SELECT part.id FROM issues part JOIN held_epics ON part.parent = held_epics.id WHERE type = 'epic')
     SELECT * FROM issues ready INDEXED BY issues_by_status
     WHERE project = :project AND status = 'open' AND stage IS NULL AND NOT paused AND type != 'epic'
       AND NOT ${isBlocked('ready')} AND (parent IS NULL OR parent NOT IN held_epics)
     ORDER BY priority, seq LIMIT :limit`,
    { limit },
  );
}

export function dependentsOf(ledger: Ledger, id: string): Issue[] {
  return ledger.all(issues.row, 'SELECT issues.* FROM dependencies JOIN issues ON id = issue WHERE blocker = :id', {
    id,
  });
}

export function link(ledger: Ledger, issue: string, blocker: string): void {
  ledger.run('INSERT OR IGNORE INTO dependencies VALUES (:issue, :blocker)', { issue, blocker });
}

/** Call it inside the transaction that changed the graph, which it then undoes. */
export function refuseCycles(ledger: Ledger): void {
  const nodes = ledger.all(
    z.object({ id: column.text, parent: column.textOrNull, depends_on: column.texts }),
    `SELECT id, parent, (SELECT json_group_array(blocker) FROM dependencies WHERE issue = id) AS depends_on
     FROM issues WHERE project = :project AND ${UNFINISHED}`,
  );
  const cycle = findCycle(nodes);
  if (cycle) throw new InputError(`That would make ${describeCycle(cycle)}`);
}

export function addDependency(ledger: Ledger, id: string, blockerId: string): void {
  ledger.transaction(() => {
    const [issue, blocker] = [getIssue(ledger, id), getIssue(ledger, blockerId)];
    checkNewBlocker(issue);
    link(ledger, issue.id, blocker.id);
    refuseCycles(ledger);
    record(ledger, 'updated', { fields: ['depends_on'] }, { issue: issue.id });
  });
}

export function removeDependency(ledger: Ledger, id: string, blockerId: string): void {
  ledger.transaction(() => {
    const [issue, blocker] = [getIssue(ledger, id).id, getIssue(ledger, blockerId).id];
    const sql = 'DELETE FROM dependencies WHERE issue = :issue AND blocker = :blocker';
    if (ledger.run(sql, { issue, blocker }).changes === 0) {
      throw new InputError(`${issue} does not depend on ${blocker}. \`hive show ${issue}\` lists its blockers.`);
    }
    record(ledger, 'updated', { fields: ['depends_on'] }, { issue });
    wakeAll(ledger);
  });
}
