import {
  holdForProblem,
  isActive,
  renewHold,
  type Hold,
  type HoldKey,
  type HoldRequest,
  type MachineProblem,
} from '../domain/holds.js';
import type { Settings } from '../domain/settings.js';
import { isoTime } from '../domain/time.js';
import { wakeAll } from './agents/waiters.js';
import { record } from './events.js';
import type { Ledger } from './ledger.js';
import { wake } from './outbox.js';

export function listHolds(ledger: Ledger): Hold[] {
  const rows = ledger.all<Hold>('SELECT key, reason, person, until, strikes FROM holds WHERE project = :project');
  return rows.map((hold) => ({ ...hold, until: hold.until ?? undefined }));
}

export function activeHold(ledger: Ledger, key: HoldKey): Hold | undefined {
  return listHolds(ledger).find((hold) => hold.key === key && isActive(hold, Date.now()));
}

export function placeHold(ledger: Ledger, key: HoldKey, request: HoldRequest): void {
  ledger.transaction(() => {
    const old = listHolds(ledger).find((hold) => hold.key === key);
    const { hold, isNews } = renewHold(key, old, request, Date.now());
    ledger.run('INSERT OR REPLACE INTO holds VALUES (:project, :key, :reason, :person, :until, :strikes)', hold);
    wake(ledger, 'dispatch');
    if (!isNews) return;
    if (hold.person) record(ledger, 'needs_person', { key, reason: hold.reason });
    else record(ledger, 'waiting', { key, reason: hold.reason, until: isoTime(hold.until) });
  });
}

export function holdFor(ledger: Ledger, { retry_delay }: Settings, problem: MachineProblem): void {
  placeHold(ledger, problem.key, holdForProblem(problem, retry_delay, Date.now()));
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
