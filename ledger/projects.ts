import { basename } from 'node:path';
import type { Mode } from '../domain/config.js';
import { wakeAll } from './agents/waiters.js';
import { record } from './events.js';
import { newId } from './ids.js';
import type { Ledger } from './ledger.js';

export interface Project {
  id: string;
  path: string;
  target_branch: string | null;
  paused: boolean;
  /** False while the worker runs only for a plan, a vote or a swarm, and while it drains. */
  dispatching: boolean;
  mode: Mode;
  /** The mode to go back to after an emergency. */
  mode_before: Mode;
  mode_since: number;
  /** The commit and test command that were last seen green, hashed. */
  green: string | null;
  /** The target's commit, while it is known to be red. */
  red: string | null;
  /** Who last acted as queen, and who has stepped down. */
  queen: string | null;
  abdicated: string[];
  /** The last event that was considered for notifications. */
  announced: number;
}

export function getProject(ledger: Ledger): Project {
  return ledger.get('SELECT * FROM projects WHERE id = :project')!;
}

export function listProjects(ledger: Ledger): Project[] {
  return ledger.all('SELECT * FROM projects ORDER BY path');
}

/** The id is partly random, so that two installations with a repository at the same path can share one Temporal server. */
export function enterProject(ledger: Ledger, path: string): void {
  const find = () => ledger.column<string>('SELECT id FROM projects WHERE path = :path', { path })[0];
  if (!find()) {
    const name =
      basename(path)
        .toLowerCase()
        .match(/[a-z0-9]+/g)
        ?.join('-')
        .slice(0, 30) ?? 'project';
    const id = newId(name, (id) => ledger.count('SELECT 1 FROM projects WHERE id = :id', { id }) > 0);
    ledger.run('INSERT OR IGNORE INTO projects (id, path) VALUES (:id, :path)', { id, path });
  }
  ledger.project = find()!;
}

export function changeProject(ledger: Ledger, changes: Partial<Project>): void {
  ledger.update('projects', { id: ledger.project }, changes);
}

export function setPaused(ledger: Ledger, paused: boolean): void {
  ledger.transaction(() => {
    if (getProject(ledger).paused !== paused) record(ledger, 'hive', { state: paused ? 'paused' : 'resumed' });
    changeProject(ledger, { paused });
    wakeAll(ledger);
  });
}

export function setDispatching(ledger: Ledger, dispatching: boolean): void {
  ledger.transaction(() => {
    if (getProject(ledger).dispatching === dispatching) return;
    record(ledger, 'hive', { state: dispatching ? 'started' : 'stopped' });
    changeProject(ledger, { dispatching });
    wakeAll(ledger);
  });
}

export function setMode(ledger: Ledger, mode: Mode, reason?: string): void {
  ledger.transaction(() => {
    const before = getProject(ledger).mode;
    if (before === mode) return;
    changeProject(ledger, { mode, mode_before: before, mode_since: Date.now() });
    record(ledger, 'mode', { mode, reason });
    wakeAll(ledger);
  });
}
