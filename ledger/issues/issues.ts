import { InputError } from '../../domain/errors.js';
import {
  statuses,
  type Claim,
  type Issue,
  type IssueType,
  type Stage,
  type Status,
} from '../../domain/issues/issue.js';
import { CHANGED, workflowId } from '../../domain/names.js';
import { shorten } from '../../domain/text.js';
import { abandonRuns } from '../agents/runs.js';
import type { Ledger } from '../ledger.js';
import { post, wake } from '../outbox.js';

export const UNFINISHED = "status NOT IN ('finalized', 'canceled')";

export function findIssue(ledger: Ledger, id: string): Issue | undefined {
  return ledger.get('SELECT * FROM issues WHERE id = :id AND +project = :project', { id });
}

export function getIssue(ledger: Ledger, id: string): Issue {
  const issue = findIssue(ledger, id.trim().toLowerCase());
  if (issue) return issue;
  throw new InputError(
    `There is no issue ${JSON.stringify(shorten(id, 60))} in this project. \`hive list\` has the ids.`,
  );
}

/** The issue, unless someone else has moved it since this claim. */
export function claimed(ledger: Ledger, { id, epoch }: Claim): Issue | undefined {
  const issue = getIssue(ledger, id);
  return issue.epoch === epoch ? issue : undefined;
}

export function changeIssue(ledger: Ledger, issue: Issue, changes: Partial<Issue>): Issue {
  const stamped = { ...changes, updated_at: Date.now() };
  ledger.update('issues', { id: issue.id }, stamped);
  return { ...issue, ...stamped };
}

/** A change by anyone but the issue's workflow. It voids the workflow's claim, and tells the workflow to look again. */
export function overrule(ledger: Ledger, issue: Issue, changes: Partial<Issue>): Issue {
  const workflow = workflowId(ledger.project, 'issue', issue.id);
  const changed = changeIssue(ledger, issue, { ...changes, epoch: issue.epoch + 1 });
  abandonRuns(ledger, workflow);
  if (issue.stage === 'merge') wake(ledger, 'refinery');
  if (changed.stage !== 'merge') ledger.run('DELETE FROM tickets WHERE issue = :id', { id: issue.id });
  wake(ledger, 'dispatch');
  if (changed.owner !== null || changed.stage !== null) post(ledger, workflow, CHANGED, changed.epoch);
  return changed;
}

export const sortKeys = ['priority', 'created', 'updated', 'status', 'title'] as const;
const ORDER = { priority: 'priority', created: 'seq', updated: 'updated_at', status: 'status', title: 'lower(title)' };

export interface IssueFilter {
  status?: Status[];
  type?: IssueType[];
  todo?: boolean;
  sort?: (typeof sortKeys)[number];
  reverse?: boolean;
  limit?: number;
}

export function listIssues(ledger: Ledger, filter: IssueFilter = {}): Issue[] {
  const direction = filter.reverse ? 'DESC' : 'ASC';
  const conditions = [
    'project = :project',
    filter.status && 'status IN (SELECT value FROM json_each(:status))',
    filter.type && 'type IN (SELECT value FROM json_each(:type))',
    filter.todo && UNFINISHED,
  ];
  return ledger.all(
    `SELECT * FROM issues WHERE ${conditions.filter(Boolean).join(' AND ')}
     ORDER BY ${ORDER[filter.sort ?? 'priority']} ${direction}, seq ${direction} LIMIT :limit`,
    { ...filter, limit: filter.limit ?? -1 },
  );
}

export function issuesAt(ledger: Ledger, stages: Stage[]): Issue[] {
  return ledger.all(
    `SELECT * FROM issues INDEXED BY issues_by_stage
     WHERE project = :project AND stage IS NOT NULL AND stage IN (SELECT value FROM json_each(:stages))
     ORDER BY priority, seq`,
    { stages },
  );
}

/** The issues that ought to have a running workflow. */
export function ownedIssues(ledger: Ledger): Issue[] {
  return ledger.all('SELECT * FROM issues INDEXED BY issues_by_owner WHERE project = :project AND owner IS NOT NULL');
}

/** The issues that have started, and that no workflow has claimed. */
export function unownedIssues(ledger: Ledger): Issue[] {
  return ledger.all(
    'SELECT * FROM issues INDEXED BY issues_by_stage WHERE project = :project AND stage IS NOT NULL AND owner IS NULL',
  );
}

export function childrenOf(ledger: Ledger, id: string): Issue[] {
  return ledger.all('SELECT * FROM issues WHERE parent = :id ORDER BY seq', { id });
}

export function countByStatus(ledger: Ledger): Record<Status, number> {
  const counts = Object.fromEntries(statuses.map((status) => [status, 0])) as Record<Status, number>;
  const sql = 'SELECT status, count(*) AS total FROM issues WHERE project = :project GROUP BY status';
  for (const { status, total } of ledger.all<{ status: Status; total: number }>(sql)) counts[status] = total;
  return counts;
}

export function hasUnfinishedIssues(ledger: Ledger): boolean {
  const open = "status IN ('open', 'in_progress', 'blocked', 'done', 'escalated')";
  return ledger.count(`SELECT 1 FROM issues WHERE project = :project AND ${open} LIMIT 1`) > 0;
}

export function pausedIssueIds(ledger: Ledger): string[] {
  return ledger.column('SELECT id FROM issues INDEXED BY paused_issues WHERE project = :project AND paused');
}
