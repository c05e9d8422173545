import { lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';

/** Files and folders, relative to the worktree, that agent programs make for themselves. Never to be committed. */
export const leftovers: string[] = [
  '.claude/.cc-writes',
  '.claude/settings.local.json',
  '.claude/scheduled_tasks.json',
];

/** An agent may write these too, so the name alone does not make one a leftover. */
const PLACEHOLDERS = [
  ...['.bash_profile', '.bashrc', '.profile', '.zprofile', '.zshrc', '.gitconfig', '.gitmodules', '.ripgreprc'],
  ...['.idea', '.vscode', '.mcp.json'],
  ...['agents', 'commands', 'hooks', 'output-styles', 'routines', 'skills', 'workflows'].map(inClaudeFolder),
  ...['launch.json', 'loop.md', 'scheduled_tasks.json', 'settings.json', 'settings.local.json'].map(inClaudeFolder),
];

function inClaudeFolder(name: string): string {
  return `.claude/${name}`;
}

function isEmptyAndReadOnly(path: string): boolean {
  try {
    const stats = lstatSync(path);
    return stats.isFile() && stats.size === 0 && (stats.mode & 0o222) === 0;
  } catch {
    return false;
  }
}

/**
 * While a command runs, Claude Code's sandbox blocks some paths with empty, read-only files, which stay if it is
 * killed. Git checks out no read-only file, so these are never the project's. Gives their paths in the worktree.
 */
export function findPlaceholders(worktree: string): string[] {
  return PLACEHOLDERS.filter((path) => isEmptyAndReadOnly(join(worktree, path)));
}

/** For after a run, before its work is committed. */
export function removePlaceholders(worktree: string): void {
  for (const path of findPlaceholders(worktree)) rmSync(join(worktree, path), { force: true });
}
