// Mends the links from hive's worktrees to a repository that has moved.
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readExcerpt } from '../system/files.js';
import { projectPath, type ProjectLocation } from '../system/project.js';
import { askGit } from './repository.js';

/** Where a path is now, if it was inside the folder `from`. */
const moved = (path: string, from: string, to: string) =>
  path.startsWith(`${from}/`) ? to + path.slice(from.length) : undefined;

/** `git worktree repair` leaves these out. Each has its git directory in the repository's, and fetches from the checkout. */
function relinkSubmodules(folder: string, from: ProjectLocation, to: ProjectLocation): void {
  if (!existsSync(join(folder, '.gitmodules'))) return;
  const config = (file: string, ...args: string[]) => askGit(to.root, 'config', '--file', file, ...args);
  const entries = config(join(folder, '.gitmodules'), '-z', '--get-regexp', String.raw`^submodule\..*\.path$`);
  for (const entry of entries?.split('\0').filter(Boolean) ?? []) {
    const submodule = join(folder, entry.slice(entry.indexOf('\n') + 1));
    const link = /^gitdir: (.*)/.exec(readExcerpt(join(submodule, '.git'), 10_000)?.text ?? '')?.[1];
    if (!link || !submodule.startsWith(`${folder}/`)) continue;
    const gitDir = moved(resolve(submodule, link), from.gitDir, to.gitDir);
    if (gitDir) {
      const origin = moved(config(join(gitDir, 'config'), 'remote.origin.url') ?? '', from.root, to.root);
      if (origin) config(join(gitDir, 'config'), 'remote.origin.url', origin);
      config(join(gitDir, 'config'), 'core.worktree', submodule);
      writeFileSync(join(submodule, '.git'), `gitdir: ${gitDir}\n`);
    }
    relinkSubmodules(submodule, from, to);
  }
}

/** Safe to repeat. A worktree that git cannot mend is dealt with when it is next used. */
export function relinkWorktrees(from: ProjectLocation, to: ProjectLocation): void {
  const pool = projectPath(to, 'worktrees');
  const worktrees = existsSync(pool) ? readdirSync(pool).map((name) => join(pool, name)) : [];
  if (worktrees.length > 0) askGit(to.root, 'worktree', 'repair', ...worktrees);
  for (const path of worktrees) relinkSubmodules(path, from, to);
}
