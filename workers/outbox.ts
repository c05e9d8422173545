// Delivers the ledger's outbox as Temporal signals.
import type { Client } from '@temporalio/client';
import { ignoreNotFound, repair } from '../activities/drift.js';
import type { Site } from '../system/project.js';
import { CHANGED, parseWorkflowId, startAtHome } from '../domain/names.js';
import { shorten } from '../domain/text.js';
import { announce, unannounced } from '../ledger/announcements.js';
import { openErrands } from '../ledger/jobs.js';
import { getIssue } from '../ledger/issues/issues.js';
import type { Ledger } from '../ledger/ledger.js';
import { markDelivered, pendingMail, type Mail } from '../ledger/outbox.js';

const SUMMARIES: Record<string, string> = { dispatch: 'Starts ready issues', refinery: 'The merge train' };

async function deliver(site: Site, ledger: Ledger, client: Client, { workflow, signal, epoch }: Mail): Promise<void> {
  const { type, project, id } = parseWorkflowId(workflow);
  const issue = type === 'issue' ? getIssue(ledger, id) : undefined;
  const isUnclaimed = issue
    ? issue.owner === null && issue.stage !== null
    : openErrands(ledger).some((e) => e.workflow === workflow);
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
  if (!wasHeard && issue?.owner) await repair(site, ledger, { workflow, owner: issue.owner });
}

/** Resolves when the outbox is empty. */
export async function deliverMail(site: Site, ledger: Ledger, client: Client): Promise<void> {
  for (;;) {
    if (unannounced(ledger, site).length > 0) announce(ledger, site);
    const mail = pendingMail(ledger);
    if (mail.length === 0) return;
    await Promise.all(mail.map((letter) => deliver(site, ledger, client, letter)));
    markDelivered(ledger, mail);
  }
}
