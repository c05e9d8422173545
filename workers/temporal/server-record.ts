// What is known of a home's embedded server. Reading it, and ending the server, need no Temporal client.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { readJson } from '../../system/files.js';
import { endFamily } from '../../system/processes/family.js';
import { endProcess, isAlive, type Identity } from '../../system/processes/identity.js';
import { SECOND } from '../../domain/time.js';
import { withLock } from '../lock.js';
import { runningWorkers, type WorkerRecord } from '../worker-record.js';

export interface ServerRecord extends Identity {
  port: number;
  uiPort: number;
  /** What `temporal --version` said when the file was last opened. */
  version?: string;
}

/** Where a worker finds Temporal. */
export interface Endpoint {
  address: string;
  namespace: string;
  ui_url: string | null;
}

export const serverPath = (home: string, file: 'lock' | 'server.json' | 'server.log' | 'temporal.db') =>
  join(home, 'temporal', file);

export const lastServer = (home: string) => readJson<ServerRecord>(serverPath(home, 'server.json'));

export function runningServer(home: string): ServerRecord | undefined {
  const server = lastServer(home);
  return server && isAlive(server) ? server : undefined;
}

export function endpointOf({ port, uiPort }: ServerRecord): Endpoint {
  return { address: `127.0.0.1:${port}`, namespace: 'default', ui_url: `http://127.0.0.1:${uiPort}` };
}

/** It also finds a server that was never recorded, or whose record is lost. */
export const serverMark = (home: string) => ({
  name: 'HIVE_SERVER',
  value: createHash('sha256').update(home).digest('hex'),
});

/** For the holder of the server's lock. */
export async function endServer(home: string): Promise<void> {
  const server = runningServer(home);
  // All that it has acknowledged is on disk, and its orderly end would wait seconds for pollers that are gone.
  if (server) await endProcess(server, SECOND / 2);
  await endFamily(serverMark(home));
}

/** The workers that count on the embedded server. */
export function serverUsers(home: string): WorkerRecord[] {
  return runningWorkers(home).filter(({ state, config }) => state !== 'stopped' && !config.settings.temporal_external);
}

export function stopServerIfUnused(home: string): Promise<void> {
  return withLock(serverPath(home, 'lock'), async () => {
    if (serverUsers(home).length === 0) await endServer(home);
  });
}
