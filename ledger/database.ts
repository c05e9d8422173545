// The ledger's file: how it is opened and checkpointed, and what a user is told when it cannot be used.
import { statfsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'libsql';
import { HiveError } from '../domain/errors.js';

const BUSY_TIMEOUT_MS = 30_000;
const FEW_BLOCKS = 64;
/** The size at which SQLite itself would checkpoint. */
export const LOG_BYTES = 4 * 1024 * 1024;

/** The ledger is damaged, deleted or replaced. Nothing can be recorded, but processes can still be stopped. */
export class LedgerLost extends HiveError {}

/** Does nothing if the ledger is lost. */
export function unlessLost<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof LedgerLost) return undefined;
    throw error;
  }
}

const codeOf = (error: unknown) => (error as { code?: string }).code ?? '';

export const isDamage = (error: unknown) => /^SQLITE_(NOTADB|CORRUPT)/.test(codeOf(error));

/** SQLite calls a full disk an I/O error as often as not, and names neither the file nor the fix. */
export function explainFullDisk(error: unknown, file: string): unknown {
  const code = codeOf(error);
  const isFull =
    code === 'SQLITE_FULL' || (/^SQLITE_(IOERR|CANTOPEN)/.test(code) && statfsSync(dirname(file)).bavail < FEW_BLOCKS);
  return isFull
    ? new HiveError(`${file} cannot be written: No space left on device. Make room, and try again.`)
    : error;
}

/** Automatic checkpoints are off. See `checkpoint`. */
export function connect(file: string): Database.Database {
  const db = new Database(file);
  db.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA synchronous = FULL;
    PRAGMA wal_autocheckpoint = 0; PRAGMA journal_size_limit = ${LOG_BYTES}`);
  return db;
}

/** SQLite does not wait for this lock as it does for others, and two first commands can meet here. */
export function useWriteAheadLog(db: Database.Database): void {
  for (const deadline = Date.now() + BUSY_TIMEOUT_MS; ;) {
    try {
      db.exec('PRAGMA journal_mode = WAL');
      return;
    } catch (error) {
      if (codeOf(error) !== 'SQLITE_BUSY' || Date.now() > deadline) throw error;
    }
  }
}

export const isLogLong = (file: string) => (statSync(`${file}-wal`, { throwIfNoEntry: false })?.size ?? 0) > LOG_BYTES;

/**
 * Copies the write-ahead log into the file, while `db` holds the write lock.
 *
 * SQLite before 3.51.3, as in libsql, can lose a transaction that commits while another connection starts a checkpoint
 * (sqlite.org/wal.html#walresetbug). Under the write lock nobody can commit. An automatic checkpoint does not take that
 * lock, and the modes that do take it go on without it when it is busy. The checkpoint at the last close locks the
 * whole file, and is safe.
 */
export function checkpoint(db: Database.Database, file: string): void {
  // A connection cannot checkpoint inside its own transaction.
  const other = connect(file);
  try {
    db.exec('BEGIN IMMEDIATE');
    other.exec('PRAGMA wal_checkpoint(PASSIVE)');
  } finally {
    if (db.inTransaction) db.exec('ROLLBACK');
    other.close();
  }
}

/** The first fault that SQLite finds in the file, if any. */
export function findDamage(db: Database.Database): string | undefined {
  const [first] = db.prepare('PRAGMA quick_check(1)').raw().all() as [string][];
  return first![0] === 'ok' ? undefined : first![0].replace(/^\*\*\*.*\n/, '');
}
