import type { BackendName, Role } from '../../domain/agents/agent.js';
import type { AnyResult } from '../../domain/agents/results.js';
import type { Outcome, Task } from '../../domain/agents/runs.js';
import type { Ledger } from '../ledger.js';
import { removeWaiter, removeWaitersOf } from './waiters.js';

/** What an agent said at the end of its run. */
export interface AgentReport {
  result: AnyResult;
  summary: string;
}

export interface Run {
  id: string;
  workflow: string;
  issue: string | null;
  epoch: number | null;
  task: Task;
  role: Role;
  agent: string;
  backend: BackendName;
  model: string | null;
  timeout_ms: number | null;
  state: 'queued' | 'running' | 'ended';
  host: string | null;
  /** The execution that now has the run. An earlier one, on a host that was given up, is no longer heard. */
  holder: string | null;
  conversation: string | null;
  /** It crashed or stalled. */
  troubled: boolean;
  created_at: number;
  started_at: number | null;
  ended_at: number | null;
  /** As JSON. */
  outcome: string | null;
  report: AgentReport | null;
}

export function findRun(ledger: Ledger, id: string): Run | undefined {
  return ledger.get('SELECT * FROM runs WHERE id = :id AND +project = :project', { id });
}

export function outcomeOf(run: Run): Outcome | undefined {
  return run.outcome === null ? undefined : (JSON.parse(run.outcome) as Outcome);
}

export function changeRun(ledger: Ledger, id: string, changes: Partial<Run>): void {
  ledger.update('runs', { id }, changes);
}

export function liveRuns(ledger: Ledger): Run[] {
  return ledger.all("SELECT * FROM runs INDEXED BY live_runs WHERE project = :project AND state != 'ended'");
}

export function runsOf(ledger: Ledger, issue: string): Run[] {
  return ledger.all('SELECT * FROM runs WHERE issue = :issue ORDER BY seq', { issue });
}

/** The latest runs that reached an agent, oldest first. */
export function latestRuns(ledger: Ledger, limit: number, filter: { issue?: string; agent?: string } = {}): Run[] {
  const matches = (['issue', 'agent'] as const).filter((key) => filter[key]).map((key) => `AND ${key} = :${key}`);
  const where = `project = :project AND started_at IS NOT NULL ${matches.join(' ')}`;
  return ledger
    .all<Run>(`SELECT * FROM runs WHERE ${where} ORDER BY seq DESC LIMIT :limit`, { ...filter, limit })
    .reverse();
}

/** For each of the agent's last 10 runs, newest first, whether it crashed or stalled. */
export function recentTrouble(ledger: Ledger, agent: string): boolean[] {
  return ledger.column(
    `SELECT troubled FROM runs WHERE project = :project AND agent = :agent AND json_extract(outcome, '$.kind') != 'deferred'
     ORDER BY seq DESC LIMIT 10`,
    { agent },
  );
}

/** Its workflow has moved on. An agent that is still working learns so at its next check-in, and stops. */
export function abandonRuns(ledger: Ledger, workflow: string): void {
  const values = { workflow, now: Date.now() };
  ledger.run(
    "UPDATE runs SET state = 'ended', ended_at = :now WHERE workflow = :workflow AND state != 'ended'",
    values,
  );
  removeWaitersOf(ledger, workflow);
}

export function abandonRun(ledger: Ledger, id: string): void {
  ledger.run("UPDATE runs SET state = 'ended', ended_at = :now WHERE id = :id AND state != 'ended'", {
    id,
    now: Date.now(),
  });
  removeWaiter(ledger, id);
}

/** For a worker that starts or stops: whatever ran on its machine runs no more, and waits to be continued. */
export function suspendHomeRuns(ledger: Ledger): void {
  ledger.run("UPDATE runs SET state = 'queued' WHERE project = :project AND state != 'ended' AND host IS NULL");
}

export function runsOfFinalizedIssues(ledger: Ledger): string[] {
  return ledger.column(
    "SELECT runs.id FROM issues JOIN runs ON issue = issues.id WHERE issues.project = :project AND status = 'finalized'",
  );
}
