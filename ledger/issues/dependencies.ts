import { InputError } from '../../domain/errors.js';
import { describeCycle, findCycle, type Node } from '../../domain/issues/graph.js';
import { hasEnded, type Issue } from '../../domain/issues/issue.js';
import { record } from '../events.js';
import type { Ledger } from '../ledger.js';
import { wake } from '../outbox.js';
import { getIssue, UNFINISHED } from './issues.js';

export function blockerIds(ledger: Ledger, id: string): string[] {
  return ledger.column('SELECT blocker FROM dependencies WHERE issue = :id ORDER BY rowid', { id });
}

/** Its own blockers, and those of the epics that it is in. */
export function blockersOf(ledger: Ledger, issue: Issue): Issue[] {
  const own = blockerIds(ledger, issue.id).map((id) => getIssue(ledger, id));
  return issue.parent ? [...own, ...blockersOf(ledger, getIssue(ledger, issue.parent))] : own;
}

export function openBlockers(ledger: Ledger, issue: Issue): Issue[] {
  return blockersOf(ledger, issue).filter(({ status }) => !hasEnded(status));
}

export function dependentsOf(ledger: Ledger, id: string): Issue[] {
  return ledger.all('SELECT issues.* FROM dependencies JOIN issues ON id = issue WHERE blocker = :id', { id });
}

export function link(ledger: Ledger, issue: string, blocker: string): void {
  ledger.run('INSERT OR IGNORE INTO dependencies VALUES (:issue, :blocker)', { issue, blocker });
}

/** Call it inside the transaction that changed the graph, which it then undoes. */
export function refuseCycles(ledger: Ledger): void {
  const nodes = ledger.all<Node>(
    `SELECT id, parent, (SELECT json_group_array(blocker) FROM dependencies WHERE issue = id) AS depends_on
     FROM issues WHERE project = :project AND ${UNFINISHED}`,
  );
  const cycle = findCycle(nodes);
  if (cycle) throw new InputError(`That would make ${describeCycle(cycle)}`);
}

export function addDependency(ledger: Ledger, id: string, blockerId: string): void {
  ledger.transaction(() => {
    const [issue, blocker] = [getIssue(ledger, id), getIssue(ledger, blockerId)];
    if (issue.status !== 'open' && issue.status !== 'escalated') {
      throw new InputError(`${issue.id} is ${issue.status}: only an open or escalated issue can get a new blocker.`);
    }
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
    wake(ledger, 'dispatch');
  });
}
