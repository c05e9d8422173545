import { defineQuery, defineSignal, setCurrentDetails, setHandler } from '@temporalio/workflow';
import type { Subject } from '../../domain/names.js';
import { listSome } from '../../domain/text.js';
import { local } from '../activities.js';
import { continueIfLong, WakeSignal } from '../wake-signal.js';

/** An issue that was started but is still ready has yet to claim. If it stays so, it is started again. */
const RECHECK_MS = 2000;

/** Starts the workflows of ready issues as slots free up. The backlog itself stays in the ledger. */
export async function dispatch({ project }: Subject): Promise<void> {
  const wakeSignal = new WakeSignal();
  const state = { paused: false, started: 0 };
  setHandler(defineQuery('state'), () => state);
  setHandler(defineSignal('pause'), () => local.setPaused(true));
  setHandler(defineSignal('resume'), () => local.setPaused(false));

  let startedAt = new Map<string, number>();
  for (;;) {
    const woken = wakeSignal.listen();
    const { issues, until, paused } = await local.admitIssues();
    const due = issues.filter(({ id }) => Date.now() - (startedAt.get(id) ?? 0) >= RECHECK_MS);
    if (due.length > 0) {
      const summary = `start ${listSome(due.map(({ id }) => id))}`;
      await local.startIssues.executeWithOptions({ summary }, [due, Date.now()]);
    }
    startedAt = new Map(issues.map((ready) => [ready.id, due.includes(ready) ? Date.now() : startedAt.get(ready.id)!]));
    Object.assign(state, { paused, started: state.started + due.length });
    setCurrentDetails(paused ? '**Paused.** The signal `resume` goes on.' : 'Starting issues as they become ready.');

    await woken(issues.length > 0 ? Date.now() + RECHECK_MS : until, 'look at the ready queue again');
    await continueIfLong({ project, id: '' });
  }
}
