import { EventEmitter } from 'node:events';
import { statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'libsql';
import type * as z from 'zod';
import { HiveError } from '../domain/errors.js';
import { migrations } from './migrations.js';

const BUSY_TIMEOUT_MS = 30_000;
const FEW_BLOCKS = 64;

function encode(value: unknown): unknown {
  if (typeof value === 'boolean') return Number(value);
  // The driver would cut a text at its first NUL.
  if (typeof value === 'string') return value.replaceAll('\0', '');
  return value && typeof value === 'object' ? JSON.stringify(value) : (value ?? null);
}

/** SQLite calls a full disk an I/O error as often as not, and names neither the file nor the fix. */
function explained(error: unknown, file: string): unknown {
  const { code = '' } = error as { code?: string };
  const isFull =
    code === 'SQLITE_FULL' || (/^SQLITE_(IOERR|CANTOPEN)/.test(code) && statfsSync(dirname(file)).bavail < FEW_BLOCKS);
  return isFull
    ? new HiveError(`${file} cannot be written: No space left on device. Make room, and try again.`)
    : error;
}

/** One project's view of the ledger: every statement can use `:project`. The queries are in the files beside this. */
export class Ledger extends EventEmitter<{ commit: [] }> {
  private readonly db: Database.Database;
  private readonly statements = new Map<string, Database.Statement>();
  private writing = false;

  /** `enterProject` sets it. */
  project = '';

  constructor(private readonly file: string) {
    super();
    try {
      this.db = new Database(file);
      this.db.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA synchronous = FULL`);
      if (this.version() !== migrations.length) this.migrate(file);
    } catch (error) {
      throw explained(error, file);
    }
  }

  all<Row>(row: z.ZodType<Row>, sql: string, values?: object): Row[] {
    return this.read(sql, values).map((found) => row.parse(found));
  }

  get<Row>(row: z.ZodType<Row>, sql: string, values?: object): Row | undefined {
    return this.all(row, sql, values)[0];
  }

  /** The first column of each row. */
  column<Value>(value: z.ZodType<Value>, sql: string, values?: object): Value[] {
    return this.read(sql, values).map((found) => value.parse(Object.values(found)[0]));
  }

  /** The first column of the first row, or 0. */
  count(sql: string, values?: object): number {
    return Number(Object.values(this.read(sql, values)[0] ?? {})[0] ?? 0);
  }

  run(sql: string, values: object = {}): { changes: number; rowId: number } {
    const { changes, lastInsertRowid } = this.transaction(() => this.prepare(sql).run(this.bind(values)));
    return { changes, rowId: Number(lastInsertRowid) };
  }

  /** Takes the write lock first, so that what `work` reads still holds when it writes. Nested ones join the outer. */
  transaction<T>(work: () => T): T {
    if (this.writing) return work();
    this.db.exec('BEGIN IMMEDIATE');
    this.writing = true;
    let result: T;
    try {
      result = work();
      this.db.exec('COMMIT');
    } catch (error) {
      if (this.db.inTransaction) this.db.exec('ROLLBACK');
      throw explained(error, this.file);
    } finally {
      this.writing = false;
    }
    this.emit('commit');
    return result;
  }

  /** Changes whenever another connection commits. */
  dataVersion(): number {
    return this.count('PRAGMA data_version');
  }

  /** The first fault that SQLite finds in the file, if any. */
  damage(): string | undefined {
    return this.read('PRAGMA quick_check')
      .flatMap((row) => Object.values(row) as string[])
      .find((text) => text !== 'ok');
  }

  close(): void {
    this.db.close();
  }

  private version(): number {
    return this.count('PRAGMA user_version');
  }

  private migrate(file: string): void {
    if (this.version() > migrations.length) {
      throw new HiveError(`${file} was written by a newer release of hive. Upgrade this one.`);
    }
    this.useWriteAheadLog();
    this.transaction(() => {
      for (const migration of migrations.slice(this.version())) this.db.exec(migration);
      this.db.exec(`PRAGMA user_version = ${migrations.length}`);
    });
  }

  /** SQLite does not wait for this lock as it does for others, and two first commands can meet here. */
  private useWriteAheadLog(): void {
    for (const deadline = Date.now() + BUSY_TIMEOUT_MS; ;) {
      try {
        this.db.exec('PRAGMA journal_mode = WAL');
        return;
      } catch (error) {
        if ((error as { code?: string }).code !== 'SQLITE_BUSY' || Date.now() > deadline) throw error;
      }
    }
  }

  private read(sql: string, values: object = {}): object[] {
    return this.prepare(sql).all(this.bind(values)) as object[];
  }

  private prepare(sql: string): Database.Statement {
    if (!this.statements.has(sql)) this.statements.set(sql, this.db.prepare(sql));
    return this.statements.get(sql)!;
  }

  private bind(values: object): Record<string, unknown> {
    const bound: Record<string, unknown> = { project: this.project };
    for (const [name, value] of Object.entries(values)) bound[name] = encode(value);
    return bound;
  }
}
