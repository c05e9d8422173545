// Signals that are owed to workflows. A row is written in the transaction that makes it due, and the worker delivers it.
import { WAKE, workflowId, type CHANGED, type EDITED } from '../domain/names.js';
import type { Ledger } from './ledger.js';
import { column, table, type RowOf } from './table.js';

type Signal = typeof WAKE | typeof CHANGED | typeof EDITED;

const outbox = table('outbox', {
  seq: column.number,
  workflow: column.text,
  signal: column.text,
  epoch: column.numberOrNull,
});

export type PendingSignal = RowOf<typeof outbox>;

/** A signal only says to look at the ledger again, so a later one replaces its undelivered twin. */
export function post(ledger: Ledger, workflow: string, signal: Signal, epoch?: number): void {
  outbox.replace(ledger, { workflow, signal, epoch });
}

export function wake(ledger: Ledger, type: 'dispatch' | 'refinery'): void {
  post(ledger, workflowId(ledger.project, type), WAKE);
}

export function pendingSignals(ledger: Ledger, limit = 100): PendingSignal[] {
  return outbox.select(ledger, ' WHERE project = :project ORDER BY seq LIMIT :limit', { limit });
}

export function markDelivered(ledger: Ledger, signals: PendingSignal[]): void {
  ledger.run('DELETE FROM outbox WHERE seq IN (SELECT value FROM json_each(:list))', {
    list: signals.map(({ seq }) => seq),
  });
}
