// The workflows that talk to the forge, but for the refinery's merges. Each records in the ledger what has changed
// there, and writes what the ledger says is due. They are two, so that a slow tracker holds up no pull request.
import { setCurrentDetails } from '@temporalio/workflow';
import type { WatchPlan } from '../../activities/pull-requests/index.js';
import { CHANGED, type Subject } from '../../domain/names.js';
import { local, longRunning } from '../activities.js';
import { continueIfLong, WakeSignal } from '../wake-signal.js';

/** For pull requests. `nextStep` in domain/pull-requests/steps.ts decides each step. */
export function watcher(subject: Subject): Promise<void> {
  return watch(subject, 'forge', {
    plan: () => local.planWatch(),
    poll: (summary) => longRunning({ summary }).pollForge(),
    take: (summary, id, step) => longRunning({ summary }).takeWatcherStep(id, step),
  });
}

/** For tickets. `nextTicketStep` in domain/tickets/steps.ts decides each step. */
export function intake(subject: Subject): Promise<void> {
  return watch(subject, 'tracker', {
    plan: () => local.planIntake(),
    poll: (summary) => longRunning({ summary }).pollTracker(),
    take: (summary, id, step) => longRunning({ summary }).takeTicketStep(id, step),
  });
}

interface Watched<Step> {
  plan(): Promise<WatchPlan<Step>>;
  poll(summary: string): Promise<unknown>;
  /** False if the forge is out. */
  take(summary: string, id: string, step: Step): Promise<boolean>;
}

async function watch<Step extends string>(subject: Subject, place: string, watched: Watched<Step>): Promise<void> {
  const wakeSignal = new WakeSignal(CHANGED);
  for (;;) {
    const woken = wakeSignal.listen();
    const { poll, steps, until } = await watched.plan();
    setCurrentDetails(poll || steps.length > 0 ? `Talking to the ${place}.` : `Nothing is due on the ${place}.`);
    if (poll) await watched.poll('list what has changed');
    for (const { id, step } of steps) if (!(await watched.take(`${step} ${id}`, id, step))) break;
    if (!poll && steps.length === 0) await woken(until, `poll the ${place}`);
    await continueIfLong(subject);
  }
}
