// Whom an agent of a flock hears from.
import { count } from '../text.js';

/** In the order in which `auto` goes through them. */
export const topologies = ['amorphous', 'swarm', 'mesh'] as const;
export type Topology = (typeof topologies)[number];

export interface Wiring {
  topology: Topology;
  radius: number;
  swarm_k: number;
}

const LARGEST_MESH = 30;

/** `activeAt` has one place for each agent: when it last wrote to its log, or null if it has none. Lowest first. */
export function neighbours(
  index: number,
  activeAt: (number | null)[],
  { topology, radius, swarm_k }: Wiring,
): number[] {
  const others = [...activeAt.keys()].filter((other) => other !== index);
  if (topology === 'mesh') return others;
  const active = others.filter((other) => activeAt[other] !== null);
  if (topology === 'swarm' && active.length > 0) {
    const latest = active.toSorted((a, b) => activeAt[b]! - activeAt[a]! || a - b).slice(0, swarm_k);
    return latest.toSorted((a, b) => a - b);
  }
  const apart = (other: number) => Math.abs(other - index);
  return others.filter((other) => Math.min(apart(other), activeAt.length - apart(other)) <= radius);
}

/** The rounds that one agent's news needs to reach all. Null where nothing makes sure that it ever does. */
export function roundsToSpread(agents: number, { topology, radius, swarm_k }: Wiring): number | null {
  if (agents === 1) return 0;
  if (topology === 'mesh') return 1;
  if (topology === 'swarm') return swarm_k >= agents - 1 ? 1 : null;
  return radius === 0 ? null : Math.ceil(agents / (2 * radius));
}

export function wiringWarning(agents: number, { topology, radius, swarm_k }: Wiring): string | undefined {
  if (topology === 'mesh' && agents > LARGEST_MESH) {
    return `A mesh of ${agents} puts ${agents - 1} log lines in every prompt. Above ${LARGEST_MESH} agents, use --algorithm amorphous.`;
  }
  const enough = Math.min(agents - 1, Math.ceil(Math.sqrt(agents)));
  if (topology === 'swarm' && swarm_k < enough) {
    return `K is ${swarm_k}, too small for ${count(agents, 'agent')}: all follow the same few, and the rest go unheard. Use --swarm-k ${enough} or more.`;
  }
  return topology === 'amorphous' && radius === 0 && agents > 1
    ? 'The radius is 0, so no agent hears from another. Use --radius 1 or more.'
    : undefined;
}
