// Signals that are owed to workflows. A row is written in the transaction that makes it due, and the worker delivers it.
import { WAKE, workflowId, type CHANGED, type EDITED } from '../domain/names.js';
import type { Ledger } from './ledger.js';

type Signal = typeof WAKE | typeof CHANGED | typeof EDITED;

export interface PendingSignal {
  seq: number;
  workflow: string;
  signal: string;
  epoch: number | null;
}

/** A signal only says to look at the ledger again, so a later one replaces its undelivered twin. */
export function post(ledger: Ledger, workflow: string, signal: Signal, epoch?: number): void {
  ledger.run(
    'INSERT OR REPLACE INTO outbox (project, workflow, signal, epoch) VALUES (:project, :workflow, :signal, :epoch)',
    { workflow, signal, epoch },
  );
}

export function wake(ledger: Ledger, type: 'dispatch' | 'refinery'): void {
  post(ledger, workflowId(ledger.project, type), WAKE);
}

export function pendingSignals(ledger: Ledger, limit = 100): PendingSignal[] {
  return ledger.all(
    'SELECT seq, workflow, signal, epoch FROM outbox WHERE project = :project ORDER BY seq LIMIT :limit',
    { limit },
  );
}

export function markDelivered(ledger: Ledger, mail: PendingSignal[]): void {
  ledger.run('DELETE FROM outbox WHERE seq IN (SELECT value FROM json_each(:list))', { list: mail.map((m) => m.seq) });
}
