import { isOnline } from '../../domain/agents/hosts.js';
import { listHosts } from '../../ledger/agents/hosts.js';
import { liveRuns, type Run } from '../../ledger/agents/runs.js';
import { runningWorker } from '../../workers/worker-record.js';
import type { Hive } from '../hive.js';

/** The runs whose agents work now. The ledger alone cannot tell, since a worker that dies records nothing. */
export function runsAtWork({ ledger, location }: Hive): Run[] {
  const hasWorker = runningWorker(location) !== undefined;
  // Without a home to hear from, a host soon stops its agents.
  const isHeard = (id: string | null) => listHosts(ledger).some((host) => host.id === id && isOnline(host, Date.now()));
  return liveRuns(ledger).filter(({ state, host }) => state === 'running' && (hasWorker || isHeard(host)));
}
