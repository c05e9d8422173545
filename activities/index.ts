import type { Client } from '@temporalio/client';
import type { agentActivities } from './agents/index.js';
import { repairDrift } from './drift.js';
import { hostActivities } from './hosts/index.js';
import { dispatchActivities } from './issues/dispatch.js';
import { issueActivities } from './issues/issue.js';
import { signalActivities } from './issues/signals.js';
import { refineryActivities } from './landing/refinery.js';
import { notifyActivities } from './notify.js';
import { queenActivities } from './queen/index.js';
import { makeReport } from './queen/reports.js';
import type { Services } from './services.js';
import { swarmActivities } from './swarms/index.js';

/** All that runs only on the project's home machine, beside the ledger. */
export function homeActivities(services: Services, temporal: { client: Client; searchable: boolean }) {
  const { context, ledger } = services;
  return {
    ...dispatchActivities(context, ledger, temporal.client),
    ...signalActivities(context, ledger),
    ...issueActivities(services, temporal.searchable),
    ...refineryActivities(services),
    ...queenActivities(services),
    ...swarmActivities(context, ledger),
    ...hostActivities(services),
    ...notifyActivities(context, ledger),
    repairDrift: () => repairDrift(services, temporal.client),
    makeReport: () => makeReport(ledger, context),
  };
}

type AsWorkflowsSee<Activities> = {
  [Name in keyof Activities]: Activities[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

export type HomeActivities = AsWorkflowsSee<ReturnType<typeof homeActivities>>;
export type AgentActivities = ReturnType<typeof agentActivities>;
