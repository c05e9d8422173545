import type { Cause, Issue } from '../../domain/issues/issue.js';
import type { Ledger } from '../ledger.js';

export interface Attempt {
  issue: string;
  number: number;
  agent: string;
  /** Why this agent was chosen. */
  why: string;
  /** `interrupted`: ended by a person, a cap or a hand-over, and so no judgement of the agent. */
  outcome: 'running' | 'success' | 'failure' | 'interrupted';
  cause: Cause | null;
  summary: string | null;
  evidence: number | null;
  landed: boolean;
  /** Agents' notes were withheld. */
  held_out: boolean;
  started_at: number;
  /** When it landed or failed. */
  judged_at: number | null;
}

const current = ({ id, progress }: Issue) => ({ issue: id, number: progress.attempt });

export function listAttempts(ledger: Ledger, issue: string): Attempt[] {
  return ledger.all('SELECT * FROM attempts WHERE issue = :issue ORDER BY number', { issue });
}

/** Begins the issue's current attempt, or goes on with it, perhaps in other hands. */
export function openAttempt(ledger: Ledger, issue: Issue, start: Pick<Attempt, 'agent' | 'why' | 'held_out'>): void {
  ledger.run(
    `INSERT INTO attempts (project, issue, number, agent, why, outcome, held_out, started_at)
     VALUES (:project, :issue, :number, :agent, :why, 'running', :held_out, :now)
     ON CONFLICT DO UPDATE SET outcome = 'running', why = iif(agent = :agent, why, :why), agent = :agent`,
    { ...current(issue), ...start, now: Date.now() },
  );
}

export function changeAttempt(ledger: Ledger, issue: Issue, changes: Partial<Attempt>): void {
  ledger.update('attempts', current(issue), changes);
}

export function interruptAttempt(ledger: Ledger, issue: Issue, summary: string): void {
  ledger.run(
    `UPDATE attempts SET outcome = 'interrupted', summary = :summary
     WHERE issue = :issue AND number = :number AND outcome = 'running'`,
    { ...current(issue), summary },
  );
}

export function markLanded(ledger: Ledger, issue: Issue): void {
  changeAttempt(ledger, issue, { outcome: 'success', landed: true, judged_at: Date.now() });
}

export type Judged = Pick<Attempt, 'issue' | 'agent' | 'landed' | 'cause'> & { domain: string[]; judged_at: number };

/** The latest attempts that landed or failed, newest first. */
export function recentOutcomes(ledger: Ledger, limit: number, since = 0): Judged[] {
  return ledger.all(
    `SELECT issue, attempts.agent, landed, cause, domain, judged_at FROM attempts JOIN issues ON issues.id = issue
     WHERE attempts.project = :project AND judged_at > :since ORDER BY judged_at DESC LIMIT :limit`,
    { limit, since },
  );
}

/** How each agent's share of the project's last 1,000 outcomes went, in these domains if any are given. */
export function tallyOutcomes(ledger: Ledger, domains: string[]): { agent: string; attempts: number; won: number }[] {
  const inDomains = `WHERE EXISTS (SELECT 1 FROM issues, json_each(issues.domain) own
    WHERE issues.id = issue AND own.value IN (SELECT value FROM json_each(:domains)))`;
  return ledger.all(
    `SELECT agent, count(*) AS attempts, sum(landed) AS won
     FROM (SELECT * FROM attempts WHERE project = :project AND judged_at > 0 ORDER BY judged_at DESC LIMIT 1000)
     ${domains.length > 0 ? inDomains : ''} GROUP BY agent`,
    { domains },
  );
}
