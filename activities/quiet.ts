// Whether anything can still move without a person.
import type { Config } from '../domain/config.js';
import { hasEnded } from '../domain/issues/issue.js';
import { totalSlots } from '../ledger/agents/hosts.js';
import { liveRuns } from '../ledger/agents/runs.js';
import { listWaiters } from '../ledger/agents/waiters.js';
import { unannounced } from '../ledger/announcements.js';
import { activeHold } from '../ledger/holds.js';
import { getIssue, ownedIssues } from '../ledger/issues/issues.js';
import { openJobs } from '../ledger/jobs.js';
import { isRefineryOpen, listQueue, refineryHold, whyStuck } from '../ledger/landing/queue.js';
import type { Ledger } from '../ledger/ledger.js';
import { pendingSignals } from '../ledger/outbox.js';
import { admit, busyIssues } from './issues/admission.js';

function canLand(ledger: Ledger): boolean {
  return listQueue(ledger).some(
    (entry) =>
      (entry.landing !== null || (isRefineryOpen(ledger) && !getIssue(ledger, entry.issue).paused)) &&
      !whyStuck(ledger, entry),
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
      pendingSignals(ledger, 1).length > 0 ||
      busyIssues(ledger).length > 0 ||
      waiters.some(({ person }) => !person) ||
      openJobs(ledger).some(({ workflow, busy }) => busy && !isStuck(workflow)) ||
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
