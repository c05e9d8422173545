// Fetches what `nextTicketStep` decides on.
import type { TicketState, TrackedTicket } from '../../domain/tickets/tracked.js';
import { childrenOf, findBySource } from '../issues/issues.js';
import { issueState } from '../issues/state.js';
import type { Ledger } from '../ledger.js';
import { plans } from '../queen/plans.js';

export function ticketState(ledger: Ledger, ticket: TrackedTicket): TicketState {
  const issue = ticket.taken && findBySource(ledger, ticket.id);
  const filed = ticket.blockers.flatMap(({ url }) => findBySource(ledger, url) ?? []);
  return {
    ...ticket,
    issue: issue && issueState(ledger, issue),
    children: issue?.type === 'epic' ? childrenOf(ledger, issue.id) : [],
    planning: ticket.plan ? plans.get(ledger, ticket.plan) : undefined,
    filedBlockers: Object.fromEntries(
      filed.filter(({ status }) => status !== 'canceled').map(({ source, id }) => [source!, id]),
    ),
  };
}
