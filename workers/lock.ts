// Locks between processes. They are SQLite's, which the system holds: one goes with its process, also at a SIGKILL,
// and stays through a laptop's sleep. A lock file with a time stamp gets one or the other wrong.
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'libsql';

/** Keeps a lock from being collected while its process needs it. */
const held = new Set<Database.Database>();

/** Gives the function that unlocks, unless another has the lock. */
export function tryLock(file: string): (() => void) | undefined {
  mkdirSync(dirname(file), { recursive: true });
  const db = new Database(file);
  try {
    db.exec('PRAGMA busy_timeout = 0; PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
  } catch (error) {
    db.close();
    if ((error as { code?: string }).code === 'SQLITE_BUSY') return undefined;
    throw error;
  }
  held.add(db);
  return () => {
    if (!held.delete(db)) return;
    db.exec('ROLLBACK');
    db.close();
  };
}

/** For work that never waits, so that the next in line need not sleep. */
export function withBriefLock<T>(file: string, work: () => T): T {
  let unlock;
  while (!unlock) unlock = tryLock(file);
  try {
    return work();
  } finally {
    unlock();
  }
}

export async function withLock<T>(file: string, work: () => Promise<T>): Promise<T> {
  let unlock;
  while (!(unlock = tryLock(file))) await sleep(50);
  try {
    return await work();
  } finally {
    unlock();
  }
}
