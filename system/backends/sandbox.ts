import type { Unavailability } from '../../domain/agents/agent.js';

export function sandboxUnavailable(program: string, fault: string): Unavailability {
  const fix = 'On Linux it needs bubblewrap and user namespaces. Allow those, or set sandbox = false.';
  return { kind: 'unavailable', reason: `${program}'s sandbox cannot start (${fault}). ${fix}` };
}
