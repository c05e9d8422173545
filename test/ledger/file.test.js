import { copyFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listBackups } from '../../ledger/backups.js';
import { checkpoint, connect, LOG_BYTES } from '../../ledger/database.js';
import { listEvents, record } from '../../ledger/events.js';
import { Ledger } from '../../ledger/ledger.js';
import { migrations } from '../../ledger/migrations.js';
import { enterProject } from '../../ledger/projects.js';

const newFile = () => join(mkdtempSync(join(process.env.TEST_ROOT, 'l-')), 'ledger.db');

function open(file = newFile()) {
  const ledger = new Ledger(file);
  enterProject(ledger, '/shop');
  return ledger;
}

const write = (ledger, bytes = 0) => record(ledger, 'repaired', { reason: 'A test.' }, { detail: 'x'.repeat(bytes) });

test('the log is copied into the file only under the write lock, where no commit can reset it', () => {
  const ledger = open();
  const before = statSync(ledger.file).size;
  write(ledger, 2 * LOG_BYTES);
  // SQLite's own checkpoint would have run at that commit, without the lock.
  expect(statSync(ledger.file).size).toBe(before);

  const [writer, other] = [connect(ledger.file), connect(ledger.file)];
  other.exec('PRAGMA busy_timeout = 0');
  writer.exec('BEGIN IMMEDIATE');
  expect(() => checkpoint(other, ledger.file)).toThrow('locked');
  expect(statSync(ledger.file).size).toBe(before);
  writer.exec('ROLLBACK');

  write(ledger);
  expect(statSync(ledger.file).size).toBeGreaterThan(2 * LOG_BYTES);
  expect(statSync(`${ledger.file}-wal`).size).toBeLessThanOrEqual(LOG_BYTES);
});

test('connections that take turns keep the log short and lose nothing', () => {
  const first = open();
  const ledgers = [first, open(first.file), open(first.file)];
  for (let turn = 0; turn < 30; turn++) {
    write(ledgers[turn % 3], LOG_BYTES / 8);
    expect(statSync(`${first.file}-wal`).size).toBeLessThan(1.25 * LOG_BYTES);
  }
  first.verify();
  expect(listEvents(open(first.file), {})).toHaveLength(30);
});

test('a ledger of an older release is backed up as it was before it migrates', () => {
  const file = newFile();
  const old = connect(file);
  old.exec(`${migrations[0]}; PRAGMA user_version = 1; INSERT INTO projects (id, path) VALUES ('shop-1', '/shop')`);
  old.close();
  expect(open(file).project).toBe('shop-1');
  open(file);

  const backups = listBackups(file, 'upgrade');
  expect(backups).toHaveLength(1);
  const kept = connect(backups[0].file).prepare('SELECT user_version, id FROM pragma_user_version, projects');
  expect(kept.raw().all()).toEqual([[1, 'shop-1']]);
});

test("the seven newest daily backups are kept, and all of a person's own", () => {
  const ledger = open();
  const own = ledger.backUp('manual');
  const daily = Array.from({ length: 9 }, () => (write(ledger), ledger.backUp('daily')));
  expect(listBackups(ledger.file).map(({ file }) => file)).toEqual([...daily.slice(2).reverse(), own]);
  expect(statSync(own).mode & 0o777).toBe(0o600);
  expect(listEvents(open(daily.at(-1)), {})).toHaveLength(9);
});

test('a ledger that is deleted, replaced or damaged refuses writes, and names its file and the way back', () => {
  const ledger = open();
  write(ledger, 100_000);
  const backup = ledger.backUp('manual');
  rmSync(ledger.file);
  expect(() => write(ledger)).toThrow(`${ledger.file} was deleted. \`hive restore\` brings back the backup of 20`);
  copyFileSync(backup, ledger.file);
  expect(() => write(ledger)).toThrow('was replaced');

  const [garbled, torn] = [newFile(), newFile()];
  writeFileSync(garbled, 'x'.repeat(10_000));
  expect(() => open(garbled)).toThrow(/ledger\.db is damaged .* has no backup\. `hive restore FILE`/);
  writeFileSync(torn, readFileSync(backup).fill(7, statSync(backup).size - 50_000));
  expect(() => open(torn).verify()).toThrow(`${torn} is damaged`);
});
