import { setCurrentDetails } from '@temporalio/workflow';
import { CHANGED, type Subject } from '../../domain/names.js';
import { local, longRunning } from '../activities.js';
import { continueIfLong, WakeSignal } from '../wake-signal.js';

/**
 * The one workflow that talks to the forge, but for the refinery's merges. It records in the ledger what has changed
 * there, and writes what the ledger says is due. `nextStep` in domain/pull-requests/steps.ts decides each step.
 */
export async function watcher(subject: Subject): Promise<void> {
  const wakeSignal = new WakeSignal(CHANGED);
  for (;;) {
    const woken = wakeSignal.listen();
    const { poll, steps, until } = await local.planWatch();
    setCurrentDetails(poll || steps.length > 0 ? 'Talking to the forge.' : 'Nothing is due on the forge.');
    if (poll) await longRunning({ summary: 'list what has changed' }).pollForge();
    for (const { id, step } of steps) {
      const isDone = await longRunning({ summary: `${step} ${id}` }).takeWatcherStep(id, step);
      if (!isDone) break;
    }
    if (!poll && steps.length === 0) await woken(until, 'poll the forge');
    await continueIfLong(subject);
  }
}
