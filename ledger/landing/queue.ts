// The merge queue. Its table keeps the names that 0.1.0 gave it, for a worker of that release that is still running.
import type { QueueEntry } from '../../domain/issues/issue.js';
import type { Train } from '../../domain/landing/train.js';
import type { Ledger } from '../ledger.js';
import { wake } from '../outbox.js';
import { column, table, type RowOf } from '../table.js';

const tickets = table('tickets', {
  issue: column.text,
  queued_at: column.number,
  batch: column.textOrNull,
  landing: column.textOrNull,
  obstacle: column.textOrNull,
  red_on: column.textOrNull,
});

const entryOf = ({ obstacle, ...entry }: RowOf<typeof tickets>): QueueEntry => ({ ...entry, overlap: obstacle });

export function enqueue(ledger: Ledger, issue: string): void {
  tickets.insert(ledger, { issue, queued_at: Date.now() });
  wake(ledger, 'refinery');
}

export const dequeue = (ledger: Ledger, issue: string) => tickets.remove(ledger, { issue });

/** Oldest first. */
export const listQueue = (ledger: Ledger) =>
  tickets.select(ledger, 'WHERE project = :project ORDER BY seq').map(entryOf);

export const queueLength = (ledger: Ledger) => ledger.count('SELECT count(*) FROM tickets WHERE project = :project');

export function findEntry(ledger: Ledger, issue: string): QueueEntry | undefined {
  const row = tickets.find(ledger, { issue });
  return row && entryOf(row);
}

export const setOverlap = (ledger: Ledger, issue: string, obstacle: string | null) =>
  tickets.update(ledger, { issue }, { obstacle });

export const setTriedOnRed = (ledger: Ledger, issue: string, red_on: string) =>
  tickets.update(ledger, { issue }, { red_on });

export const forgetTries = (ledger: Ledger) => tickets.update(ledger, {}, { obstacle: null, red_on: null });

/** The issues of each train get its top commit as their batch, and all others none. */
export function markBatches(ledger: Ledger, trains: Train[]): void {
  const batches = trains.flatMap(({ commits }) => commits.map(({ id }) => [id, commits.at(-1)!.commit] as const));
  ledger.run(
    'UPDATE tickets SET batch = (SELECT value FROM json_each(:batches) WHERE key = issue) WHERE project = :project',
    {
      batches: Object.fromEntries(batches),
    },
  );
}

export const setLanding = (ledger: Ledger, issue: string, landing: string | null) =>
  tickets.update(ledger, { issue }, { landing });
