// Workflows that asked for an agent and were told to wait.
import type { Wait } from '../../domain/config.js';
import { WAKE } from '../../domain/names.js';
import type { Ledger } from '../ledger.js';
import { post, wake } from '../outbox.js';

export interface Waiter extends Wait {
  run: string;
  workflow: string;
  issue?: string | null;
}

export function addWaiter(ledger: Ledger, waiter: Waiter): void {
  removeWaiter(ledger, waiter.run);
  ledger.insert('waiters', waiter);
}

export function removeWaiter(ledger: Ledger, run: string): void {
  ledger.run('DELETE FROM waiters WHERE run = :run', { run });
}

export function removeWaitersOf(ledger: Ledger, workflow: string): void {
  ledger.run('DELETE FROM waiters WHERE workflow = :workflow', { workflow });
}

export function listWaiters(ledger: Ledger): Waiter[] {
  return ledger.all('SELECT * FROM waiters WHERE project = :project');
}

export function wakeWaiters(ledger: Ledger): void {
  const workflows = ledger.column<string>('SELECT DISTINCT workflow FROM waiters WHERE project = :project');
  for (const workflow of workflows) post(ledger, workflow, WAKE);
  ledger.run('DELETE FROM waiters WHERE project = :project');
}

/** For a change that may let anything go on: a resume, a new mode, the end of a hold. Work already begun is first. */
export function wakeAll(ledger: Ledger): void {
  ledger.transaction(() => {
    wakeWaiters(ledger);
    wake(ledger, 'refinery');
    wake(ledger, 'dispatch');
  });
}
