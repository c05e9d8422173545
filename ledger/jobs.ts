// The open workflows that belong to no issue: plans, votes, swarms, summaries and notifications.
import { CHANGED, workflowId, type JobType } from '../domain/names.js';
import { abandonRuns } from './agents/runs.js';
import type { Ledger } from './ledger.js';
import { post } from './outbox.js';

export interface Job {
  workflow: string;
  /** False while it only waits, for a person or for a delivery to be tried again. */
  busy: boolean;
}

/** Starts the errand's workflow, or tells the running one that its record has changed. */
export function signalJob(ledger: Ledger, type: JobType, id: string): void {
  const workflow = workflowId(ledger.project, type, id);
  ledger.transaction(() => {
    ledger.run('INSERT OR REPLACE INTO errands VALUES (:workflow, :project, 1)', { workflow });
    post(ledger, workflow, CHANGED);
  });
}

export function restErrand(ledger: Ledger, type: JobType, id: string): void {
  ledger.update('errands', { workflow: workflowId(ledger.project, type, id) }, { busy: false });
}

export function closeErrand(ledger: Ledger, type: JobType, id: string): void {
  const workflow = workflowId(ledger.project, type, id);
  ledger.transaction(() => {
    ledger.run('DELETE FROM errands WHERE workflow = :workflow', { workflow });
    abandonRuns(ledger, workflow);
  });
}

export function openJobs(ledger: Ledger): Job[] {
  return ledger.all('SELECT workflow, busy FROM errands WHERE project = :project');
}
