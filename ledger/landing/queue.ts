// The refinery's queue: one ticket for each issue at the stage `merge`.
import type { Hold } from '../../domain/holds.js';
import type { Claim, Issue, LandingProblem } from '../../domain/issues/issue.js';
import { at } from '../../domain/issues/steering.js';
import type { StackedCommit } from '../../domain/landing/train.js';
import { record } from '../events.js';
import { activeHold } from '../holds.js';
import { finalizeIssue } from '../issues/endings.js';
import { claimed, getIssue, overrule } from '../issues/issues.js';
import type { Ledger } from '../ledger.js';
import { wake } from '../outbox.js';
import { getProject } from '../projects.js';

export interface QueueEntry {
  issue: string;
  queued_at: number;
  /** The top commit of the stack that it is being tested in. */
  batch: string | null;
  /** Its commit, from the moment that the target is about to move. */
  landing: string | null;
  /** What keeps it out of the train, for a person to read. */
  obstacle: string | null;
  /** The red target that it was tried on, and did not mend. */
  red_on: string | null;
}

export function enqueue(ledger: Ledger, issue: Issue, commit: string): void {
  ledger.insert('tickets', { issue: issue.id, queued_at: Date.now() });
  record(ledger, 'queued', { commit }, { issue: issue.id });
  wake(ledger, 'refinery');
}

/** Oldest first. */
export function listQueue(ledger: Ledger): QueueEntry[] {
  return ledger.all('SELECT * FROM tickets WHERE project = :project ORDER BY seq');
}

export function findEntry(ledger: Ledger, issue: string): QueueEntry | undefined {
  return ledger.get('SELECT * FROM tickets WHERE issue = :issue', { issue });
}

export function changeEntry(ledger: Ledger, issue: string, changes: Partial<QueueEntry>): void {
  ledger.update('tickets', { issue }, changes);
}

export function markBatch(ledger: Ledger, cars: StackedCommit[]): void {
  ledger.run(
    `UPDATE tickets SET batch = iif(issue IN (SELECT value FROM json_each(:issues)), :batch, NULL)
     WHERE project = :project`,
    { issues: cars.map(({ id }) => id), batch: cars.at(-1)!.commit },
  );
}

export function isRefineryOpen(ledger: Ledger): boolean {
  const { paused, dispatching } = getProject(ledger);
  return dispatching && !paused;
}

/** What keeps the refinery from doing anything, until it is tried again. */
export function refineryHold(ledger: Ledger): Hold | undefined {
  return activeHold(ledger, 'landing') ?? activeHold(ledger, 'disk') ?? activeHold(ledger, 'set-up');
}

/** Why a ticket cannot move until a person acts, if so. */
export function whyStuck(ledger: Ledger, { obstacle, red_on }: QueueEntry): string | undefined {
  const red = red_on !== null && red_on === getProject(ledger).red ? activeHold(ledger, 'red target') : undefined;
  return obstacle ?? (refineryHold(ledger) ?? red)?.reason;
}

/** The point of no return: true if all of them may still land, and from then on none can be canceled. */
export function beginLanding(ledger: Ledger, cars: StackedCommit[]): boolean {
  return ledger.transaction(() => {
    if (!isRefineryOpen(ledger) || !cars.every((car) => claimed(ledger, car))) return false;
    for (const { id, commit } of cars) changeEntry(ledger, id, { landing: commit });
    return true;
  });
}

export function abortLanding(ledger: Ledger): void {
  ledger.run('UPDATE tickets SET landing = NULL WHERE project = :project');
}

export function finishLanding(ledger: Ledger): void {
  ledger.transaction(() => {
    for (const { issue, landing } of listQueue(ledger)) {
      if (landing) finalizeIssue(ledger, getIssue(ledger, issue), landing);
    }
  });
}

export function sendBack(ledger: Ledger, claim: Claim, snag: LandingProblem): void {
  ledger.transaction(() => {
    const issue = claimed(ledger, claim);
    if (!issue) return;
    overrule(ledger, issue, { ...at('mend'), progress: { ...issue.progress, snag } });
    record(ledger, 'sent_back', { kind: snag.kind, reason: snag.reason }, { issue: issue.id });
  });
}

export function sendToReview(ledger: Ledger, claim: Claim, reason: string): void {
  ledger.transaction(() => {
    const issue = claimed(ledger, claim);
    if (!issue) return;
    overrule(ledger, issue, at('review', reason));
    record(ledger, 'review', { reason }, { issue: issue.id });
  });
}
