import type { Client } from '@temporalio/client';
import type { Ledger } from '../ledger/ledger.js';
import { makeReport } from './queen/reports.js';
import type { agentActivities } from './agents/index.js';
import { dispatchActivities } from './issues/dispatch.js';
import { repairDrift } from './drift.js';
import { errandActivities } from './queen/index.js';
import { hostActivities } from './hosts/index.js';
import { issueActivities } from './issues/issue.js';
import { notifyActivities } from './notify.js';
import { refineryActivities } from './landing/refinery.js';
import { signalActivities } from './issues/signals.js';
import type { Site } from '../system/project.js';
import { swarmActivities } from './swarms/index.js';

/** All that runs only on the project's home machine, beside the ledger. */
export function homeActivities(site: Site, ledger: Ledger, temporal: { client: Client; searchable: boolean }) {
  return {
    ...dispatchActivities(site, ledger, temporal.client),
    ...signalActivities(site, ledger),
    ...issueActivities(site, ledger, temporal.searchable),
    ...refineryActivities(site, ledger),
    ...errandActivities(site, ledger),
    ...swarmActivities(site, ledger),
    ...hostActivities(site, ledger),
    ...notifyActivities(site, ledger),
    repairDrift: () => repairDrift(site, ledger, temporal.client),
    makeReport: () => makeReport(ledger, site),
  };
}

type AsWorkflowsSee<Activities> = {
  [Name in keyof Activities]: Activities[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

export type HomeActivities = AsWorkflowsSee<ReturnType<typeof homeActivities>>;
export type AgentActivities = ReturnType<typeof agentActivities>;
