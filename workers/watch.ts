// A worker stops itself when its repository has moved or its ledger is lost.
import { statSync } from 'node:fs';
import { HiveError } from '../domain/errors.js';
import type { Ledger } from '../ledger/ledger.js';
import type { ProjectLocation } from '../system/project.js';
import { every, repeat } from './loops.js';

const WATCH_MS = 1000;

export class RepositoryMoved extends HiveError {}

/**
 * From the moment of a move, git fails in every worktree, and so do agents and tests. Each transaction therefore looks
 * first and is refused, so that none of those failures is recorded as the work's.
 */
export function watchProject({ root, gitDir }: ProjectLocation, ledger: Ledger, stop: AbortController) {
  const inodes = () =>
    [root, gitDir].map((path) => statSync(path, { bigint: true, throwIfNoEntry: false })?.ino).join();
  const atStart = inodes();
  let found: Error | undefined;

  function problem(): Error | undefined {
    try {
      ledger.checkFile();
      if (inodes() !== atStart)
        throw new RepositoryMoved(`The repository has left ${root}. \`hive start\` in its new place goes on.`);
    } catch (error) {
      found ??= error as Error;
    }
    if (found) stop.abort();
    return found;
  }

  ledger.on('begin', () => {
    const refusal = problem();
    if (refusal) throw refusal;
  });
  void repeat('watch the project', stop.signal, every(WATCH_MS, stop.signal), problem);
  return { problem };
}
