import { HiveError } from '../domain/errors.js';
import type { Endpoint } from '../workers/temporal/endpoint.js';
import { endpointOf, runningServer } from '../workers/temporal/server-record.js';
import { runningWorker } from '../workers/worker-record.js';
import { capability } from './capability.js';
import type { Hive } from './hive.js';

/** The server that the project's worker uses, or would. `pid` is that of an embedded one. */
export function temporalOf(hive: Hive): { [Key in keyof Endpoint]: Endpoint[Key] | null } & { pid: number | null } {
  const server = hive.context().settings.temporal_external ? undefined : runningServer(hive.location.hiveHome);
  const endpoint = server ? endpointOf(server) : runningWorker(hive.location)?.temporal;
  return { address: null, namespace: null, ui_url: null, ...endpoint, pid: server?.pid ?? null };
}

export function workflowUrl(hive: Hive, workflow: string): string | null {
  const { ui_url, namespace } = temporalOf(hive);
  return ui_url && `${ui_url}/namespaces/${namespace}/workflows/${encodeURIComponent(workflow)}`;
}

/** The page of the Temporal UI that lists this project's workflows. */
export const temporalUi = capability({}, (hive) => {
  const { ui_url, namespace, address } = temporalOf(hive);
  if (!address) throw new HiveError('Temporal is not running. `hive start` starts it.');
  if (!ui_url)
    throw new HiveError(`Hive does not know the UI of ${address}. Set TEMPORAL_UI_URL, and start the hive again.`);
  const query = encodeURIComponent(`WorkflowId STARTS_WITH "${hive.location.project}/"`);
  return { url: `${ui_url}/namespaces/${namespace}/workflows?query=${query}` };
});
