import type { Agent } from './agent.js';

/** What the ledger knows of an agent. */
export interface TrackRecord {
  /** In the project's last 1,000 outcomes, in the domains at hand. */
  attempts: number;
  landed: number;
  running: number;
  /** Its last 10 runs, and how many of them crashed or stalled. */
  recentRuns: number;
  recentTrouble: number;
}

const weights = { capability: 0.3, performance: 0.25, load: 0.2, health: 0.15, availability: 0.1 };

export type Score = Record<keyof typeof weights | 'score', number>;

/** `slots` is the limit of an agent that has no `max_parallel`. */
export function scoreAgent(agent: Agent, record: TrackRecord, domains: string[], slots: number): Score {
  const shared = domains.filter((domain) => agent.domain.includes(domain));
  const terms = {
    capability: domains.length > 0 && agent.domain.length > 0 ? shared.length / domains.length : 0.5,
    performance: (record.landed + 1) / (record.attempts + 2),
    load: Math.max(0, 1 - record.running / (agent.max_parallel ?? slots)),
    health: record.recentRuns > 0 ? 1 - record.recentTrouble / record.recentRuns : 1,
    availability: record.running > 0 ? 0.3 : 1,
  };
  const score = Object.entries(weights).reduce((sum, [term, w]) => sum + w * terms[term as keyof typeof terms], 0);
  return { ...terms, score: Number(score.toFixed(6)) };
}

/** Best first. Ties keep the order of the team file. */
export function rank<T extends { score: number }>(scored: T[]): T[] {
  return scored.toSorted((a, b) => b.score - a.score);
}

export function explainScore(score: Score): string {
  const terms = Object.keys(weights).map((term) => `${term} ${score[term as keyof Score].toFixed(2)}`);
  return `score ${score.score.toFixed(2)} (${terms.join(', ')})`;
}
