// Why an issue is not moving, in words, with the command that moves it.
import { admit, barrier, emergencyWait } from '../../activities/issues/admission.js';
import { CRITICAL, hasEnded, type Issue } from '../../domain/issues/issue.js';
import { count, listSome } from '../../domain/text.js';
import { totalSlots } from '../../ledger/agents/hosts.js';
import { liveRuns } from '../../ledger/agents/runs.js';
import { listWaiters } from '../../ledger/agents/waiters.js';
import { activeHold } from '../../ledger/holds.js';
import { openBlockers } from '../../ledger/issues/dependencies.js';
import { childrenOf, getIssue } from '../../ledger/issues/issues.js';
import { findEntry, isRefineryOpen } from '../../ledger/landing/queue.js';
import type { Ledger } from '../../ledger/ledger.js';
import type { ProjectContext } from '../../system/project.js';

const NOT_STARTED = 'The hive is not started. Run `hive start`.';

/** What an issue at one of the stages that only a person ends asks of them. */
export function askOfPerson({ id, stage, reason }: Issue): string | undefined {
  if (stage === 'escalated') return `${reason} Go on with \`hive retry ${id} --notes TEXT\`, or cancel it.`;
  if (stage === 'answer') return `Its agent asks: ${reason} Answer with \`hive tell ${id} TEXT\`.`;
  return stage === 'review' ? `${reason} See \`hive review ${id}\`.` : undefined;
}

function pausedAbove(ledger: Ledger, issue: Issue): Issue | undefined {
  return issue.paused ? issue : issue.parent ? pausedAbove(ledger, getIssue(ledger, issue.parent)) : undefined;
}

function atRefinery(context: ProjectContext, ledger: Ledger, { id }: Issue): string {
  if (!isRefineryOpen(ledger)) return barrier(ledger, context, true)!.reason;
  const hold = (['landing', 'set-up', 'disk', 'red target'] as const)
    .map((key) => activeHold(ledger, key))
    .find(Boolean);
  return findEntry(ledger, id)?.obstacle ?? hold?.reason ?? 'The refinery is to test and land it.';
}

function inQueue(context: ProjectContext, ledger: Ledger, issue: Issue): string | null {
  const { start, waits } = admit(ledger, context, totalSlots(ledger, context.settings.max_agents));
  if (start.some(({ id }) => id === issue.id)) return null;
  const unlessCritical =
    issue.priority === CRITICAL ? undefined : (emergencyWait(ledger) ?? activeHold(ledger, 'red target'));
  return (waits.get(issue.id) ?? unlessCritical ?? [...waits.values()].at(-1))?.reason ?? 'Every slot is taken.';
}

export function waitingFor(context: ProjectContext, ledger: Ledger, issue: Issue, isRunning: boolean): string | null {
  if (hasEnded(issue.status)) return null;
  const paused = pausedAbove(ledger, issue);
  if (paused && (paused === issue || issue.stage === null))
    return `It is paused. \`hive resume ${paused.id}\` goes on.`;
  const ask = askOfPerson(issue);
  if (ask) return ask;
  const blockers = issue.status === 'open' ? openBlockers(ledger, issue) : [];
  if (blockers.length > 0) return `It depends on ${listSome(blockers.map(({ id, status }) => `${id} (${status})`))}.`;
  if (issue.type === 'epic') {
    const left = childrenOf(ledger, issue.id).filter(({ status }) => !hasEnded(status));
    return left.length > 0
      ? `${count(left.length, 'issue')} in it must end.`
      : `It has no issues. Add one with \`--parent ${issue.id}\`.`;
  }
  if (!isRunning) return NOT_STARTED;
  if (issue.stage === null) return inQueue(context, ledger, issue);
  if (issue.stage === 'merge') return atRefinery(context, ledger, issue);
  const waiter = listWaiters(ledger).find((one) => one.issue === issue.id);
  if (waiter) return waiter.reason;
  if (issue.stage === 'question') return `The queen is to answer its agent's question: ${issue.reason}`;
  const runs = liveRuns(ledger).filter((run) => run.issue === issue.id);
  return runs.length > 0 && runs.every(({ state }) => state === 'queued') ? 'Its agent waits for a slot.' : null;
}
