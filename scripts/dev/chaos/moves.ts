// Renames the repository's folder, as a person who tidies up would.
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import type { Stage } from './stage.js';

/** Gives a test of whether a worker has followed by itself, and the one that was there has left. */
export function moveFolder(stage: Stage, number: number): () => boolean {
  const to = join(stage.folder, `repository-${number}`);
  renameSync(stage.root, to);
  stage.root = to;
  return () => {
    const workers = stage.processes().filter(({ command }) => command.includes('dist/worker.js'));
    return workers.length === 1 && workers[0]!.command.includes(`${to} `);
  };
}
