// The commands that need no worker.
import { join } from 'node:path';
import Database from 'libsql';
import { addNote, listNotes, openHive } from '../../../client/index.js';
import { figure, ratio } from './figures.js';
import { chained, HIVE, independent, median, Rig, timed } from './rig.js';

const TRIES = 15;

export function commands(): void {
  new Rig().use((rig) => {
    rig.file(independent(10_000));
    const ledger = new Database(join(rig.env.HIVE_HOME!, 'ledger.db'));
    const columns = 'project, at, type, issue, data';
    for (let copy = 1; copy < 20; copy++)
      ledger.exec(`INSERT INTO events (${columns}) SELECT ${columns} FROM events LIMIT 10000`);
    ledger.exec('PRAGMA wal_checkpoint(TRUNCATE)');

    for (const args of [['status'], ['list', '--limit', '50'], ['create', 'One more']]) {
      // In turns, so that a slow moment of the machine falls on both.
      const pairs = Array.from({ length: TRIES }, () => ({
        hive: timed(() => rig.node(HIVE, ...args)),
        bare: timed(() => rig.node('-e', '0')),
      }));
      const typical = (which: 'hive' | 'bare') => median(pairs.map((pair) => pair[which]));
      ratio(`hive ${args[0]}, 10,000 issues, 200,000 events`, typical('hive'), ['node -e 0', typical('bare')], 3.5);
    }
  });
}

export function importing(): void {
  const issues = chained(50_000);
  figure('Importing 50,000 issues', `${new Rig().use((rig) => timed(() => rig.file(issues))).toPrecision(3)} s`);
}

export function recall(): Promise<void> {
  // A few words are in most notes and most are rare, as in real text.
  const sentence = (seed: number, words: number) =>
    Array.from({ length: words }, (_, index) => `word${(seed * 7919 + index * 104_729) % (10 + 300 * index)}`).join(
      ' ',
    );
  return new Rig().use(async ({ root, env }) => {
    const hive = openHive({ project: root, env });
    for (let note = 0; note < 10_000; note++) await addNote(hive, { content: `${sentence(note, 20)} ${note}` });
    const times = [];
    for (let query = 0; query < TRIES; query++) {
      const began = performance.now();
      await listNotes(hive, { query: sentence(query, 60), limit: 20 });
      times.push(performance.now() - began);
    }
    figure('Ranking 10,000 notes for a 60-word issue', `${median(times).toPrecision(3)} ms`);
  });
}
