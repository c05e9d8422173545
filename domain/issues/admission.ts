// How much of the ready queue may start now.
import { whyNone, workersFor, type Availability } from '../agents/choice.js';
import type { Team } from '../agents/team.js';
import type { Wait } from '../config.js';
import type { Issue, IssueState } from './issue.js';
import { whyWaiting, type HiveState } from './waiting.js';

export interface Capacity {
  freeSlots: number;
  team: Team;
  agents: Availability[];
  /** Issues that have started, and are about to ask for a worker. */
  asking: Issue[];
}

export interface Admission {
  start: Issue[];
  /** Why each of the others stays behind. */
  waits: Map<string, Wait>;
}

export const NO_SLOT: Wait = { reason: 'Every slot is taken.', person: false };

export function admit(ready: IssueState[], hive: HiveState, { freeSlots, team, agents, asking }: Capacity): Admission {
  const running = new Map(agents.map(({ agent, running }) => [agent, running]));

  /** Sets a place aside with one of the issue's agents, so that no more start than `max_parallel` lets work. */
  function reserve(issue: Issue): Wait | undefined {
    const workers = workersFor(team, issue);
    const able = agents.filter(({ agent }) => workers.includes(agent));
    const free = able.find(({ agent, cooling }) => !cooling && running.get(agent)! < (agent.max_parallel ?? Infinity));
    if (free) running.set(free.agent, running.get(free.agent)! + 1);
    return free ? undefined : whyNone(able);
  }

  asking.forEach(reserve);
  const { start, waits }: Admission = { start: [], waits: new Map() };
  for (const issue of ready) {
    const wait = whyWaiting(issue, hive) ?? (start.length < freeSlots ? reserve(issue) : NO_SLOT);
    if (wait) waits.set(issue.id, wait);
    else start.push(issue);
  }
  return { start, waits };
}
