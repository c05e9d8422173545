// Git leaves a ref's lock behind when the power fails, or when the repository moves while git holds it.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { statusOf } from '../files.js';
import type { ProjectContext } from '../project.js';
import { ownBranchPrefixes } from './refs.js';

/** Another git, such as the user's `git gc`, holds a ref's lock for far less time. */
const STALE_MS = 1000;

/** Git removes a folder of refs as soon as it is empty. */
function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
      entry.isDirectory() ? filesIn(join(folder, entry.name)) : join(folder, entry.name),
    );
  } catch {
    return [];
  }
}

/** For a worker that has yet to run git: removes the stale locks of hive's own refs. */
export async function clearRefLocks({ gitDir, settings }: ProjectContext): Promise<void> {
  const prefixes = ['refs/hive/', ...ownBranchPrefixes(settings)].map((prefix) => join(gitDir, prefix));
  const locks = filesIn(join(gitDir, 'refs')).filter(
    (file) => file.endsWith('.lock') && prefixes.some((prefix) => file.startsWith(prefix)),
  );
  await Promise.all(
    locks.map(async (lock) => {
      const takenAt = statusOf(lock)?.mtimeMs;
      await sleep(STALE_MS);
      if (statusOf(lock)?.mtimeMs === takenAt) rmSync(lock, { force: true });
    }),
  );
}
