// What keeps work waiting through no fault of its own: a backend that cools down, a broken set-up, a red target.
import type { Wait } from '../domain/config.js';
import { backoff, isoTime } from '../domain/time.js';
import { record } from './events.js';
import type { Ledger } from './ledger.js';
import { wake } from './outbox.js';
import { wakeAll } from './agents/waiters.js';

export type HoldKey = 'set-up' | 'disk' | 'landing' | 'red target' | `backend ${string}`;

export interface Hold extends Wait {
  key: HoldKey;
  strikes: number;
}

const DOUBLINGS = 6;

export function listHolds(ledger: Ledger): Hold[] {
  const rows = ledger.all<Hold>('SELECT key, reason, person, until, strikes FROM holds WHERE project = :project');
  return rows.map((hold) => ({ ...hold, until: hold.until ?? undefined }));
}

export const isActive = ({ until }: Wait): boolean => until === undefined || until > Date.now();

export function activeHold(ledger: Ledger, key: HoldKey): Hold | undefined {
  return listHolds(ledger).find((hold) => hold.key === key && isActive(hold));
}

/**
 * A hold lasts until `until`, for a delay that grows from `firstDelayMs`, or else until it is lifted. It is announced
 * once, however many runs meet it and however often it is renewed.
 */
export function placeHold(ledger: Ledger, key: HoldKey, wait: Wait & { firstDelayMs?: number }): void {
  ledger.transaction(() => {
    const old = listHolds(ledger).find((hold) => hold.key === key);
    const strikes = (old?.strikes ?? 0) + (old && isActive(old) ? 0 : 1);
    const { reason, person, firstDelayMs: first } = wait;
    const asked = wait.until ?? (first && Date.now() + backoff(strikes, first, first * 2 ** DOUBLINGS));
    const until = asked && Math.max(asked, old?.until ?? 0);
    const values = { key, reason, person, until, strikes };
    ledger.run('INSERT OR REPLACE INTO holds VALUES (:project, :key, :reason, :person, :until, :strikes)', values);
    wake(ledger, 'dispatch');
    if (old?.person === person && (person || wait.until === undefined || isActive(old))) return;
    if (person) record(ledger, 'needs_person', { key, reason });
    else record(ledger, 'waiting', { key, reason, until: isoTime(until) });
  });
}

export function liftHold(ledger: Ledger, key: HoldKey): void {
  if (!listHolds(ledger).some((hold) => hold.key === key)) return;
  ledger.transaction(() => {
    ledger.run('DELETE FROM holds WHERE project = :project AND key = :key', { key });
    record(ledger, 'cleared', { key });
    wakeAll(ledger);
  });
}

/** After a success. A run that began before a hold was placed proves nothing, so an active hold stays. */
export function liftExpiredHold(ledger: Ledger, key: HoldKey): void {
  if (!activeHold(ledger, key)) liftHold(ledger, key);
}

/** A person who starts or resumes the hive has probably mended what it asked for, so everything is tried again. */
export function retryHeldWork(ledger: Ledger): void {
  ledger.transaction(() => {
    // A red target keeps issues from starting until it has been seen green, but no longer waits for a person.
    const reason = 'The target branch was red, and is being tested again.';
    ledger.run("UPDATE holds SET person = 0, reason = :reason WHERE project = :project AND key = 'red target'", {
      reason,
    });
    ledger.run('DELETE FROM holds WHERE project = :project AND person');
    ledger.run('UPDATE tickets SET obstacle = NULL, red_on = NULL WHERE project = :project');
    wakeAll(ledger);
  });
}
