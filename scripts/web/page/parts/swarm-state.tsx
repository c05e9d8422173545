import { useContext } from 'preact/hooks';
import { KnownStatus } from '../live.js';
import { Badge } from './basics.js';

/** The ledger calls a swarm running until it ends or is paused itself, even while nothing can run it. */
export function useSwarmState(state: string): string {
  const hive = useContext(KnownStatus);
  if (state !== 'running') return state;
  return !hive ? 'unknown' : hive.paused ? 'hive paused' : hive.running ? state : 'no worker';
}

export const SwarmBadge = ({ state }: { state: string }) => <Badge word={useSwarmState(state)} />;
