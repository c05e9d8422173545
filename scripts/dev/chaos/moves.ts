// Renames the repository's folder, as a person who tidies up would.
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import type { Testbed } from './testbed.js';

/** Gives a test of whether a worker has followed by itself, and the one that was there has left. */
export function moveFolder(testbed: Testbed, number: number): () => boolean {
  const to = join(testbed.folder, `repository-${number}`);
  renameSync(testbed.root, to);
  testbed.root = to;
  return () => {
    const workers = testbed.processes().filter(({ command }) => command.includes('dist/worker.js'));
    return workers.length === 1 && workers[0]!.command.includes(`${to} `);
  };
}
