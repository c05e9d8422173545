import { Client } from '@temporalio/client';
import { loadClientConnectConfig } from '@temporalio/envconfig';
import { NativeConnection } from '@temporalio/worker';
import { HiveError, messageOf } from '../../domain/errors.js';
import { searchAttributes } from '../../domain/names.js';
import { firstLine } from '../../domain/text.js';
import { DAY, SECOND } from '../../domain/time.js';
import type { ProjectContext } from '../../system/project.js';
import type { Endpoint } from './endpoint.js';

export interface Temporal {
  connection: NativeConnection;
  client: Client;
  endpoint: Endpoint;
}

const RETENTION_SECONDS = (30 * DAY) / SECOND;

const isCloud = (address: string) => /\.(tmprl\.cloud|api\.temporal\.io)(:|$)/.test(address);

/**
 * The longest time between two heartbeats that are sent. A cancel reaches an activity with a heartbeat's answer, but
 * Temporal Cloud bills each one. Whatever this is, the SDK sends one after four fifths of the activity's timeout.
 */
export const heartbeatSpacing = ({ address }: Pick<Endpoint, 'address'>) => (isCloud(address) ? 60 : 5) * SECOND;

/** To the embedded server at `embedded`, else to the one that Temporal's own configuration names. */
export async function connect(embedded?: Endpoint): Promise<Temporal> {
  const { connectionOptions, namespace = 'default' } = embedded
    ? { connectionOptions: { address: embedded.address } }
    : loadClientConnectConfig();
  const address = connectionOptions.address ?? 'localhost:7233';
  const cloud = isCloud(address) ? 'https://cloud.temporal.io' : null;
  try {
    const connection = await NativeConnection.connect(connectionOptions);
    await connection.workflowService.describeNamespace({ namespace });
    const endpoint = embedded ?? { address, namespace, ui_url: process.env.TEMPORAL_UI_URL ?? cloud };
    return { connection, client: new Client({ connection, namespace }), endpoint };
  } catch (error) {
    const fix = embedded
      ? 'Run `hive doctor`.'
      : 'Check TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE, or unset temporal_external.';
    throw new HiveError(
      `Temporal at ${address}, namespace ${namespace}, does not answer (${firstLine(messageOf(error))}). ${fix}`,
    );
  }
}

/** Sets the namespace up as far as hive may. Tells whether it has hive's search attributes. */
export async function prepareNamespace(
  { settings }: ProjectContext,
  { connection, endpoint }: Temporal,
): Promise<boolean> {
  const { namespace } = endpoint;
  const attributes = Object.values(searchAttributes);
  if (!settings.temporal_external) {
    const config = { workflowExecutionRetentionTtl: { seconds: RETENTION_SECONDS as never } };
    await connection.workflowService.updateNamespace({ namespace, config });
  }
  // Only a query shows that they can be used. Someone else's namespace is not hive's to change.
  const query = attributes.map(({ name }) => `${name} IS NOT NULL`).join(' AND ');
  return connection.workflowService.listWorkflowExecutions({ namespace, query, pageSize: 1 }).then(
    () => true,
    () => false,
  );
}
