// Who can take a run now, and who is best.
import { createHash } from 'node:crypto';
import type { Agent } from '../../domain/agents/agent.js';
import { rank, scoreAgent, type Score } from '../../domain/agents/scoring.js';
import { covering, findAgent, withRole, type Team } from '../../domain/agents/team.js';
import type { Config, Wait } from '../../domain/config.js';
import { isActive, type HoldKey } from '../../domain/holds.js';
import type { Issue } from '../../domain/issues/issue.js';
import { liveRuns, recentTrouble } from '../../ledger/agents/runs.js';
import { listHolds } from '../../ledger/holds.js';
import { tallyOutcomes } from '../../ledger/issues/attempts.js';
import type { Ledger } from '../../ledger/ledger.js';

/** Agents with the same key share a login and its limits. Of a plain command hive knows too little to say so. */
export function backendKey({ id, backend, command = backend }: Agent): HoldKey {
  if (backend === 'command') return `backend command of ${id}`;
  const wrapper = command === backend ? '' : ` ${createHash('sha256').update(command).digest('hex').slice(0, 6)}`;
  return `backend ${backend}${wrapper}`;
}

export interface Availability {
  agent: Agent;
  running: number;
  /** Its backend is out. */
  cooling?: Wait;
  /** It has as many runs as its `max_parallel` allows. */
  full: boolean;
}

export type ScoredAgent = Availability & Score;

/** In the order given. */
export function availabilities(ledger: Ledger, agents: Agent[]): Availability[] {
  const [live, holds] = [liveRuns(ledger), listHolds(ledger).filter((hold) => isActive(hold, Date.now()))];
  return agents.map((agent) => {
    const running = live.filter((run) => run.agent === agent.id).length;
    const cooling = holds.find(({ key }) => key === backendKey(agent));
    return { agent, running, cooling, full: running >= (agent.max_parallel ?? Infinity) };
  });
}

/** The same with the scores, which cost a look at the last 1,000 outcomes. */
export function scoredAgents(
  ledger: Ledger,
  { settings }: Config,
  agents: Agent[],
  domains: string[] = [],
): ScoredAgent[] {
  const outcomes = tallyOutcomes(ledger, domains);
  return availabilities(ledger, agents).map((availability) => {
    const { agent, running } = availability;
    const trouble = recentTrouble(ledger, agent.id);
    const { attempts = 0, won: landed = 0 } = outcomes.find((row) => row.agent === agent.id) ?? {};
    const record = {
      attempts,
      landed,
      running,
      recentRuns: trouble.length,
      recentTrouble: trouble.filter(Boolean).length,
    };
    return { ...scoreAgent(agent, record, domains, settings.max_agents), ...availability };
  });
}

export function ranked(ledger: Ledger, config: Config, agents: Agent[], domains: string[]): ScoredAgent[] {
  return rank(scoredAgents(ledger, config, agents, domains));
}

/** The agent that a person asked for keeps the issue until the ladder switches. */
export function requestedAgent(team: Team, { agent, progress }: Issue): Agent | undefined {
  const wasLeft = agent !== null && progress.tried.includes(agent) && progress.agent !== agent;
  return agent === null || wasLeft ? undefined : findAgent(team, agent);
}

export function workersFor(team: Team, issue: Issue): Agent[] {
  if (issue.progress.handedUp) return withRole(team, 'queen');
  const requested = requestedAgent(team, issue);
  if (requested) return [requested];
  return issue.role === 'worker' ? covering(team, issue.domain) : withRole(team, issue.role);
}

/** Why none of these can take a run, and until when at the latest. */
export function whyNone(unable: Availability[]): Wait {
  const full = unable.find(({ cooling }) => !cooling);
  const waits = unable.flatMap(({ cooling }) => (cooling ? [cooling] : []));
  const [first] = waits.toSorted((a, b) => Number(a.person) - Number(b.person) || a.until! - b.until!);
  const until = first && Math.min(...waits.map((wait) => wait.until!));
  if (full) return { reason: `The agent ${full.agent.id} is at its max_parallel.`, person: false, until };
  return { reason: first!.reason, person: first!.person, until };
}
