// Worktrees are pooled, so that checkouts and installs stay warm. Each has one small file in `leases/`, named for whoever
// has it, or `free-N`. Taking one is a rename, which only one process can win.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { readJson, writeJson } from '../files.js';
import { exclusively } from '../locks.js';
import { projectPath, type ProjectLocation } from '../project.js';
import { git } from './git.js';

export interface Worktree {
  /** Who has it. */
  name: string;
  path: string;
  /** For whom it was last checked out in full, and the target's commit that its work builds on. */
  checkedOutFor?: string;
  base?: string;
  /** What `setup_command` made, and for which lock files. */
  setUp?: { key: string; paths: string[] };
  /** The user's ignored files that were copied in. */
  copied?: string[];
}

const FREE = 'free-';
const leaseFile = (location: ProjectLocation, name: string) => projectPath(location, 'leases', `${name}.json`);

export const isFree = ({ name }: Worktree) => name.startsWith(FREE);

export function findWorktree(location: ProjectLocation, name: string): Worktree | undefined {
  const worktree = readJson<Worktree>(leaseFile(location, name));
  return worktree && { ...worktree, name };
}

function leaseNames(location: ProjectLocation): string[] {
  mkdirSync(projectPath(location, 'leases'), { recursive: true });
  return readdirSync(projectPath(location, 'leases')).flatMap((file) => /^(.+)\.json$/.exec(file)?.[1] ?? []);
}

export function listWorktrees(location: ProjectLocation, prefix = ''): Worktree[] {
  return leaseNames(location).flatMap((name) => (name.startsWith(prefix) && findWorktree(location, name)) || []);
}

export function saveWorktree(location: ProjectLocation, worktree: Worktree, changes: Partial<Worktree> = {}): void {
  writeJson(leaseFile(location, worktree.name), Object.assign(worktree, changes));
}

/** The worktree's own directory inside the repository's git directory. */
export function adminDir({ path }: Worktree): string {
  return resolve(path, readFileSync(join(path, '.git'), 'utf8').replace('gitdir:', '').trim());
}

export const isIntact = (worktree: Worktree) =>
  existsSync(join(worktree.path, '.git')) && existsSync(adminDir(worktree));

export function takeOver(location: ProjectLocation, from: string, name: string): Worktree | undefined {
  try {
    renameSync(leaseFile(location, from), leaseFile(location, name));
  } catch {
    return undefined;
  }
  return findWorktree(location, name);
}

function takeFree(location: ProjectLocation, name: string): Worktree | undefined {
  for (const free of leaseNames(location).filter((lease) => lease.startsWith(FREE))) {
    const taken = takeOver(location, free, name);
    if (taken) return taken;
  }
  return undefined;
}

function newPath(location: ProjectLocation): string {
  mkdirSync(projectPath(location, 'worktrees'), { recursive: true });
  const taken = listWorktrees(location).map(({ path }) => basename(path));
  const numbers = [...taken, ...readdirSync(projectPath(location, 'worktrees'))].map((name) => Number(name) || 0);
  return projectPath(location, 'worktrees', String(Math.max(0, ...numbers) + 1));
}

/** The worktree of that name: the one it already has, a free one, or a new one with nothing checked out yet. */
export async function leaseWorktree(location: ProjectLocation, name: string, commit: string): Promise<Worktree> {
  const existing = findWorktree(location, name) ?? takeFree(location, name);
  if (existing && isIntact(existing)) return existing;
  // A folder that has lost its link to git may still hold someone's edits, so it stays for `hive cleanup` to show.
  const worktree = { name, path: newPath(location) };
  saveWorktree(location, worktree);
  // Two at once would race on git's own locks.
  await exclusively(`worktrees ${location.gitDir}`, async () => {
    await git(location.root, [
      'worktree',
      'add',
      '--quiet',
      '--force',
      '--detach',
      '--no-checkout',
      worktree.path,
      commit,
    ]);
  });
  // A sparse checkout is the user's view. Agents and tests need the whole tree.
  rmSync(join(adminDir(worktree), 'info', 'sparse-checkout'), { force: true });
  return worktree;
}

export async function removeWorktree(location: ProjectLocation, worktree: Worktree): Promise<void> {
  const admin = isIntact(worktree) ? adminDir(worktree) : undefined;
  await rm(worktree.path, { recursive: true, force: true });
  if (admin) await rm(admin, { recursive: true, force: true });
  rmSync(leaseFile(location, worktree.name), { force: true });
}

/** Its HEAD must be detached, and nothing in it of value. Beyond `keep` free ones it is removed. */
export async function returnWorktree(location: ProjectLocation, worktree: Worktree, keep: number): Promise<void> {
  const free = leaseNames(location).filter((name) => name.startsWith(FREE));
  if (free.length >= keep || !isIntact(worktree)) return removeWorktree(location, worktree);
  saveWorktree(location, worktree, { checkedOutFor: undefined });
  takeOver(location, worktree.name, FREE + basename(worktree.path));
}
