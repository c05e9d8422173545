// Whether anything can still move without a person.
import type { Config } from '../domain/config.js';
import { hasEnded } from '../domain/issues/issue.js';
import { admit, busyIssues } from './issues/admission.js';
import { unannounced } from '../ledger/announcements.js';
import { openErrands } from '../ledger/jobs.js';
import { activeHold } from '../ledger/holds.js';
import { totalSlots } from '../ledger/agents/hosts.js';
import { getIssue, ownedIssues } from '../ledger/issues/issues.js';
import type { Ledger } from '../ledger/ledger.js';
import { pendingMail } from '../ledger/outbox.js';
import { liveRuns } from '../ledger/agents/runs.js';
import { isRefineryOpen, listTickets, refineryHold, whyStuck } from '../ledger/landing/queue.js';
import { listWaiters } from '../ledger/agents/waiters.js';

function canLand(ledger: Ledger): boolean {
  return listTickets(ledger).some(
    (ticket) =>
      (ticket.landing !== null || (isRefineryOpen(ledger) && !getIssue(ledger, ticket.issue).paused)) &&
      !whyStuck(ledger, ticket),
  );
}

function isRetestingTarget(ledger: Ledger): boolean {
  const red = activeHold(ledger, 'red target');
  return red !== undefined && !red.person && isRefineryOpen(ledger) && !refineryHold(ledger);
}

function canStart(ledger: Ledger, config: Config): boolean {
  const { start, waits } = admit(ledger, config, totalSlots(ledger, config.settings.max_agents));
  return start.length > 0 || [...waits.values()].some(({ person, until }) => !person && until !== undefined);
}

export function isQuiet(ledger: Ledger, config: Config): boolean {
  const isMoving = () => {
    const waiters = listWaiters(ledger);
    const waiting = new Set(waiters.map(({ workflow }) => workflow));
    // A plan waits with its vote.
    const isStuck = (workflow: string) =>
      waiting.has(workflow) || [...waiting].some((other) => other.startsWith(workflow.replace('/plan/', '/vote/')));
    return (
      liveRuns(ledger).length > 0 ||
      pendingMail(ledger, 1).length > 0 ||
      busyIssues(ledger).length > 0 ||
      waiters.some(({ person }) => !person) ||
      openErrands(ledger).some(({ workflow, busy }) => busy && !isStuck(workflow)) ||
      ownedIssues(ledger).some(({ status }) => hasEnded(status)) ||
      unannounced(ledger, config).length > 0 ||
      canLand(ledger) ||
      isRetestingTarget(ledger) ||
      canStart(ledger, config)
    );
  };
  // Work passes from one of these to the next, so only a look under the lock can be trusted to miss none.
  return !isMoving() && !ledger.transaction(isMoving);
}
