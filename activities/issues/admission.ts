// The ready queue, and how much of it may start now.
import { everyone } from '../../domain/agents/team.js';
import type { Config, Wait } from '../../domain/config.js';
import { CRITICAL, type Issue } from '../../domain/issues/issue.js';
import { count } from '../../domain/text.js';
import { usableHosts } from '../../ledger/agents/hosts.js';
import { liveRuns } from '../../ledger/agents/runs.js';
import { dayOverBudget } from '../../ledger/agents/usage.js';
import { listWaiters } from '../../ledger/agents/waiters.js';
import { activeHold } from '../../ledger/holds.js';
import { issuesAt, UNFINISHED } from '../../ledger/issues/issues.js';
import { listQueue } from '../../ledger/landing/queue.js';
import type { Ledger } from '../../ledger/ledger.js';
import { getProject } from '../../ledger/projects.js';
import { availabilities, whyNone, workersFor } from '../agents/roster.js';
import { withHosts } from '../hosts/placement.js';

/** How far down the ready queue to look for issues whose agents are free. */
const LOOKAHEAD = 200;
const QUEUE_PER_SLOT = 4;

const isBlocked = (alias: string) => `EXISTS (
  SELECT 1 FROM dependencies JOIN issues blockers ON blockers.id = blocker
  WHERE issue = ${alias}.id AND blockers.${UNFINISHED})`;

/** By priority, then age. */
export function readyIssues(ledger: Ledger, limit = -1): Issue[] {
  return ledger.all(
    `WITH RECURSIVE held_epics (id) AS (
       SELECT id FROM issues epic INDEXED BY epics
       WHERE project = :project AND type = 'epic' AND status = 'open' AND (paused OR ${isBlocked('epic')})
       UNION SELECT part.id FROM issues part JOIN held_epics ON part.parent = held_epics.id WHERE type = 'epic')
     SELECT * FROM issues ready INDEXED BY issues_by_status
     WHERE project = :project AND status = 'open' AND stage IS NULL AND NOT paused AND type != 'epic'
       AND NOT ${isBlocked('ready')} AND (parent IS NULL OR parent NOT IN held_epics)
     ORDER BY priority, seq LIMIT :limit`,
    { limit },
  );
}

/** What stops every run, or with `forIssue` every run for an issue. */
export function barrier(ledger: Ledger, { settings }: Config, forIssue: boolean): Wait | undefined {
  const { dispatching, paused } = getProject(ledger);
  if (forIssue && paused) return { reason: 'The hive is paused. `hive resume` goes on.', person: true };
  if (forIssue && !dispatching) return { reason: 'The hive is not started. Run `hive start`.', person: true };
  return (
    activeHold(ledger, 'disk') ??
    (forIssue ? activeHold(ledger, 'set-up') : undefined) ??
    dayOverBudget(ledger, settings)
  );
}

export function emergencyWait(ledger: Ledger): Wait | undefined {
  const { mode, mode_before } = getProject(ledger);
  const reason = `Emergency: only critical issues start. \`hive logs\` tells why, and \`hive mode ${mode_before}\` ends it.`;
  return mode === 'emergency' ? { reason, person: true } : undefined;
}

function backlog(ledger: Ledger, { settings }: Config, slots: number): Wait | undefined {
  const reviews = issuesAt(ledger, ['review']).length;
  if (reviews >= settings.max_pending_reviews) {
    return {
      reason: `${count(reviews, 'issue')} wait for review (max_pending_reviews). See \`hive review\`.`,
      person: true,
    };
  }
  const tickets = listQueue(ledger);
  // Work that waits for a red target to be mended must not keep out the issue that mends it.
  if (tickets.length <= QUEUE_PER_SLOT * slots || activeHold(ledger, 'red target')) return undefined;
  return { reason: `${count(tickets.length, 'issue')} wait at the refinery.`, person: false };
}

/** The issues that have an agent, or are about to ask for one. */
export function busyIssues(ledger: Ledger): Issue[] {
  const waiting = new Set(listWaiters(ledger).map(({ issue }) => issue));
  const active = issuesAt(ledger, ['work', 'question', 'seal', 'critique', 'gate', 'mend']);
  return active.filter(({ id, paused }) => !paused && !waiting.has(id));
}

export interface Admission {
  start: Issue[];
  /** Why each of the other ready issues that were looked at stays behind. */
  waits: Map<string, Wait>;
}

/** `slots` is the number of agents that can run at once, over all machines. */
export function admit(ledger: Ledger, config: Config, slots: number): Admission {
  const busy = busyIssues(ledger);
  const free = Math.max(0, slots - busy.length);
  const forAll = barrier(ledger, config, true) ?? backlog(ledger, config, slots);
  const unlessCritical = emergencyWait(ledger) ?? activeHold(ledger, 'red target');
  const roster = withHosts(availabilities(ledger, everyone(config.team)), usableHosts(ledger));
  const result: Admission = { start: [], waits: new Map() };

  /** Sets a place aside with one of the issue's agents, so that no more start than `max_parallel` lets work. */
  function reserve(issue: Issue): Wait | undefined {
    const workers = workersFor(config.team, issue);
    const able = roster.filter(({ agent }) => workers.includes(agent));
    const open = able.find(({ agent, cooling, running }) => !cooling && running < (agent.max_parallel ?? Infinity));
    if (open) open.running += 1;
    return open ? undefined : whyNone(able);
  }

  const hasRun = new Set(liveRuns(ledger).map(({ issue }) => issue));
  for (const issue of busy) if (issue.stage === 'work' && !hasRun.has(issue.id)) reserve(issue);
  const anyLimited = roster.some(({ agent, cooling }) => cooling || agent.max_parallel);
  for (const issue of readyIssues(ledger, free + (anyLimited ? LOOKAHEAD : 1))) {
    const noSlot = result.start.length < free ? undefined : { reason: 'Every slot is taken.', person: false };
    const wait = forAll ?? (issue.priority === CRITICAL ? undefined : unlessCritical) ?? noSlot ?? reserve(issue);
    if (wait) result.waits.set(issue.id, wait);
    else result.start.push(issue);
  }
  return result;
}
