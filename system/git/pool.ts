// Worktrees are pooled, so that checkouts and installs stay warm. Each has one small file in `leases/`, named for whoever
// has it, or `free-N`. Taking one is a rename, which only one process can win.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { readJson, writeJson } from '../files.js';
import { exclusively } from '../locks.js';
import { projectPath, type Place } from '../project.js';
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
const leaseFile = (place: Place, name: string) => projectPath(place, 'leases', `${name}.json`);

export const isFree = ({ name }: Worktree) => name.startsWith(FREE);

export function findWorktree(place: Place, name: string): Worktree | undefined {
  const worktree = readJson<Worktree>(leaseFile(place, name));
  return worktree && { ...worktree, name };
}

function leaseNames(place: Place): string[] {
  mkdirSync(projectPath(place, 'leases'), { recursive: true });
  return readdirSync(projectPath(place, 'leases')).flatMap((file) => /^(.+)\.json$/.exec(file)?.[1] ?? []);
}

export function listWorktrees(place: Place, prefix = ''): Worktree[] {
  return leaseNames(place).flatMap((name) => (name.startsWith(prefix) && findWorktree(place, name)) || []);
}

export function saveWorktree(place: Place, worktree: Worktree, changes: Partial<Worktree> = {}): void {
  writeJson(leaseFile(place, worktree.name), Object.assign(worktree, changes));
}

/** The worktree's own directory inside the repository's git directory. */
export function adminDir({ path }: Worktree): string {
  return resolve(path, readFileSync(join(path, '.git'), 'utf8').replace('gitdir:', '').trim());
}

export const isIntact = (worktree: Worktree) =>
  existsSync(join(worktree.path, '.git')) && existsSync(adminDir(worktree));

export function takeOver(place: Place, from: string, name: string): Worktree | undefined {
  try {
    renameSync(leaseFile(place, from), leaseFile(place, name));
  } catch {
    return undefined;
  }
  return findWorktree(place, name);
}

function takeFree(place: Place, name: string): Worktree | undefined {
  for (const free of leaseNames(place).filter((lease) => lease.startsWith(FREE))) {
    const taken = takeOver(place, free, name);
    if (taken) return taken;
  }
  return undefined;
}

function newPath(place: Place): string {
  mkdirSync(projectPath(place, 'worktrees'), { recursive: true });
  const taken = listWorktrees(place).map(({ path }) => basename(path));
  const numbers = [...taken, ...readdirSync(projectPath(place, 'worktrees'))].map((name) => Number(name) || 0);
  return projectPath(place, 'worktrees', String(Math.max(0, ...numbers) + 1));
}

/** The worktree of that name: the one it already has, a free one, or a new one with nothing checked out yet. */
export async function leaseWorktree(place: Place, name: string, commit: string): Promise<Worktree> {
  const existing = findWorktree(place, name) ?? takeFree(place, name);
  if (existing && isIntact(existing)) return existing;
  // A folder that has lost its link to git may still hold someone's edits, so it stays for `hive cleanup` to show.
  const worktree = { name, path: newPath(place) };
  saveWorktree(place, worktree);
  // Two at once would race on git's own locks.
  await exclusively(`worktrees ${place.gitDir}`, async () => {
    await git(place.root, [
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

export async function removeWorktree(place: Place, worktree: Worktree): Promise<void> {
  const admin = isIntact(worktree) ? adminDir(worktree) : undefined;
  await rm(worktree.path, { recursive: true, force: true });
  if (admin) await rm(admin, { recursive: true, force: true });
  rmSync(leaseFile(place, worktree.name), { force: true });
}

/** Its HEAD must be detached, and nothing in it of value. Beyond `keep` free ones it is removed. */
export async function returnWorktree(place: Place, worktree: Worktree, keep: number): Promise<void> {
  const free = leaseNames(place).filter((name) => name.startsWith(FREE));
  if (free.length >= keep || !isIntact(worktree)) return removeWorktree(place, worktree);
  saveWorktree(place, worktree, { checkedOutFor: undefined });
  takeOver(place, worktree.name, FREE + basename(worktree.path));
}
