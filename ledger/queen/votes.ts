import { scoredAgents } from '../../activities/agents/roster.js';
import { voters } from '../../domain/agents/team.js';
import type { Config } from '../../domain/config.js';
import type { Claim, Work } from '../../domain/issues/issue.js';
import type { Ballot, VoteRule } from '../../domain/queen/votes.js';
import { documents } from '../documents.js';
import { record } from '../events.js';
import { closeErrand } from '../jobs.js';
import type { Ledger } from '../ledger.js';

export interface Motion {
  question: string;
  rule: VoteRule;
  kind?: string;
  /** For a choice between an issue's candidates, in the order in which a tie goes. */
  candidates?: { id: string; work: Work; evidence?: number }[];
  claim?: Claim;
}

export interface Vote extends Motion {
  id: string;
  ballots: (Ballot & { reason?: string })[];
  result?: { approved: boolean; choice?: string };
  created_at: number;
}

export const votes = documents<Vote>('vote');

/** Fixes who votes, and with what weight. With an `id` it is safe to repeat. */
export function openVote(ledger: Ledger, config: Config, motion: Motion, id?: string): Vote {
  const electorate = motion.rule === 'queen-override' ? [] : scoredAgents(ledger, config, voters(config.team));
  const ballots = electorate.map(({ agent, performance, health }) => {
    return { agent: agent.id, weight: motion.rule === 'weighted' ? performance * health : 1 };
  });
  const vote = { ...motion, ballots, created_at: Date.now() };
  return id === undefined ? votes.add(ledger, vote) : (votes.find(ledger, id) ?? votes.put(ledger, { id, ...vote }));
}

export function castBallot(ledger: Ledger, id: string, agent: string, vote: string, reason: string): void {
  ledger.transaction(() => {
    const { ballots, claim } = votes.get(ledger, id);
    if (ballots.find((ballot) => ballot.agent === agent)?.vote !== undefined) return;
    votes.change(ledger, id, { ballots: ballots.map((b) => (b.agent === agent ? { ...b, vote, reason } : b)) });
    record(ledger, 'ballot', { vote: id, choice: vote, reason }, { agent, issue: claim?.id });
  });
}

/** Without a result, the vote was called off. */
export function closeVote(ledger: Ledger, id: string, result: Vote['result']): void {
  ledger.transaction(() => {
    closeErrand(ledger, 'vote', id);
    const vote = votes.get(ledger, id);
    if (vote.result) return;
    votes.change(ledger, id, { result: result ?? { approved: false } });
    const told = !result
      ? 'called off'
      : result.choice
        ? `candidate ${result.choice}`
        : result.approved
          ? 'passed'
          : 'did not pass';
    record(ledger, 'vote', { vote: id, result: `${told} (${vote.rule})` }, { issue: vote.claim?.id });
  });
}
