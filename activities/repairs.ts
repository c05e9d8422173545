// What the ledger does about a workflow that it counts on, and that Temporal no longer runs.
import { hasEnded } from '../domain/issues/issue.js';
import { CHANGED, parseWorkflowId, workflowId } from '../domain/names.js';
import { abandonRuns, liveRuns } from '../ledger/agents/runs.js';
import { listWaiters } from '../ledger/agents/waiters.js';
import { record } from '../ledger/events.js';
import { escalate } from '../ledger/issues/deadlines.js';
import { changeIssue, getIssue, ownedIssues, unownedIssues } from '../ledger/issues/issues.js';
import { closeErrand, openJobs, signalJob } from '../ledger/jobs.js';
import { findEntry } from '../ledger/landing/queue.js';
import type { Ledger } from '../ledger/ledger.js';
import { pendingSignals, post, wake } from '../ledger/outbox.js';
import { movePlan, plans } from '../ledger/queen/plans.js';
import { closeVote } from '../ledger/queen/votes.js';
import { endSwarm } from '../ledger/swarms/swarms.js';

/** For an issue, `owner` is the execution that holds its claim. */
export interface Expected {
  workflow: string;
  owner?: string | null;
}

/** The workflows that ought to be running, but for those that the outbox is about to start. */
export function expectedWorkflows(ledger: Ledger): Expected[] {
  const issues = [...ownedIssues(ledger), ...unownedIssues(ledger)];
  const owners = new Map(issues.map(({ id, owner }) => [workflowId(ledger.project, 'issue', id), owner]));
  const others = [...openJobs(ledger), ...liveRuns(ledger), ...listWaiters(ledger)].map(({ workflow }) => workflow);
  const lasting = [workflowId(ledger.project, 'dispatch'), workflowId(ledger.project, 'refinery')];
  const posted = new Set(pendingSignals(ledger, -1).map(({ workflow }) => workflow));
  return [...new Set([...owners.keys(), ...others, ...lasting])]
    .filter((workflow) => !posted.has(workflow))
    .map((workflow) => ({ workflow, owner: owners.get(workflow) }));
}

function repairIssue(ledger: Ledger, id: string, ending?: string): void {
  const issue = changeIssue(ledger, getIssue(ledger, id), { owner: null });
  if (hasEnded(issue.status) || issue.stage === null) return;
  if (ending && issue.stage !== 'escalated' && !findEntry(ledger, id)?.landing) return escalate(ledger, issue, ending);
  record(ledger, 'repaired', { reason: 'its workflow was gone, and starts again from the ledger' }, { issue: id });
  post(ledger, workflowId(ledger.project, 'issue', id), CHANGED, issue.epoch);
}

/** With an `ending`, someone or something ended the workflow for good. Without, it was lost and starts again. */
export function repairWorkflow(ledger: Ledger, { workflow, owner }: Expected, ending?: string): void {
  const { type, id } = parseWorkflowId(workflow);
  ledger.transaction(() => {
    if (type === 'dispatch' || type === 'refinery') return wake(ledger, type);
    if (type === 'issue' && getIssue(ledger, id).owner !== (owner ?? null)) return;
    if (pendingSignals(ledger, -1).some((mail) => mail.workflow === workflow && type !== 'issue')) return;
    abandonRuns(ledger, workflow);
    wake(ledger, 'dispatch');
    if (type === 'issue') return repairIssue(ledger, id, ending);
    if (!openJobs(ledger).some((job) => job.workflow === workflow)) return;
    if (!ending) return signalJob(ledger, type, id);
    closeErrand(ledger, type, id);
    if (type === 'plan' && plans.get(ledger, id).state !== 'filed') movePlan(ledger, id, 'failed', { reason: ending });
    if (type === 'board' || type === 'flock') endSwarm(ledger, id, { by: 'failure', reason: ending });
    if (type === 'vote') closeVote(ledger, id, undefined);
  });
}
