// Delivers the ledger's outbox as Temporal signals.
import type { Client } from '@temporalio/client';
import { ignoreNotFound, repair } from '../activities/drift.js';
import type { Services } from '../activities/services.js';
import { CHANGED, parseWorkflowId, startAtHome } from '../domain/names.js';
import { shorten } from '../domain/text.js';
import { announce, unannounced } from '../ledger/announcements.js';
import { getIssue } from '../ledger/issues/issues.js';
import { openJobs } from '../ledger/jobs.js';
import { markDelivered, pendingSignals, type PendingSignal } from '../ledger/outbox.js';

const SUMMARIES: Record<string, string> = { dispatch: 'Starts ready issues', refinery: 'The merge train' };

async function deliver(services: Services, client: Client, { workflow, signal, epoch }: PendingSignal): Promise<void> {
  const { ledger } = services;
  const { type, project, id } = parseWorkflowId(workflow);
  const issue = type === 'issue' ? getIssue(ledger, id) : undefined;
  const isUnclaimed = issue
    ? issue.owner === null && issue.stage !== null
    : openJobs(ledger).some((e) => e.workflow === workflow);
  const signalArgs = epoch === null ? [] : [epoch];

  if (type in SUMMARIES || (signal === CHANGED && isUnclaimed)) {
    const staticSummary = issue ? shorten(issue.title) : (SUMMARIES[type] ?? `${type} ${id}`);
    const start = { workflowId: workflow, ...startAtHome(project, type), args: [{ project, id }], staticSummary };
    await client.workflow.signalWithStart(type, { ...start, signal, signalArgs });
    return;
  }
  const wasHeard = await client.workflow
    .getHandle(workflow)
    .signal(signal, ...signalArgs)
    .then(() => true, ignoreNotFound);
  // However its workflow ended, this change came later, and is to be carried out.
  if (!wasHeard && issue?.owner) await repair(services, { workflow, owner: issue.owner });
}

/** Resolves when the outbox is empty. */
export async function deliverOutbox(services: Services, client: Client): Promise<void> {
  const { context, ledger } = services;
  for (;;) {
    if (unannounced(ledger, context).length > 0) announce(ledger, context);
    const mail = pendingSignals(ledger);
    if (mail.length === 0) return;
    await Promise.all(mail.map((letter) => deliver(services, client, letter)));
    markDelivered(ledger, mail);
  }
}
