import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Config } from '../domain/config.js';

/** This file and its bundle both lie one folder down. */
export const packageRoot = fileURLToPath(new URL('..', import.meta.url));
export const hiveProgram = join(packageRoot, 'dist', 'hive.js');

/** Where a project is, on this machine. */
export interface Place {
  /** `HIVE_HOME`. */
  home: string;
  project: string;
  /** The user's checkout, and the git directory that all of its worktrees share. */
  root: string;
  gitDir: string;
}

/** All that activities know of the machine they run on. */
export interface Site extends Place, Config {
  target: string;
  /** This machine's name, unless it is the project's home. */
  host: string | null;
}

export function projectPath({ home, project }: Pick<Place, 'home' | 'project'>, ...parts: string[]): string {
  return join(home, 'projects', project, ...parts);
}

export const runLog = (place: Place, run: string) => projectPath(place, 'logs', `${run}.log`);
