import { setTimeout as sleep } from 'node:timers/promises';
import { signalProcess, type Identity } from './identity.js';
import { platform, type Process } from './platform.js';

/**
 * Agents put their shell commands in process groups of their own, and orphans lose their parent. What they all keep is
 * the environment, so hive knows its own processes by a variable that it set when it started the first of them.
 */
export interface Mark {
  name: string;
  /** Without a value, the mark matches every process that has the variable. */
  value?: string;
}

const GRACE_MS = 2000;

/** The marked and the known processes, with the descendants and group members whose mark is dropped or hidden. */
export function family({ name, value }: Mark, known: Identity[] = [], processes = platform.processes()): Process[] {
  const needle = value === undefined ? `\0${name}=` : `\0${name}=${value}\0`;
  const all = processes.filter(({ pid }) => pid !== process.pid);
  const isKnown = (p: Process) => known.some(({ pid, born }) => pid === p.pid && born === p.born);
  const members = new Set(all.filter((p) => isKnown(p) || p.environment.includes(needle)));
  for (const { pid } of members) {
    for (const other of all) if (other.parent === pid || other.group === pid) members.add(other);
  }
  return all.filter((p) => members.has(p));
}

export function familyMemoryMb(mark: Mark, known: Identity[]): number {
  return family(mark, known).reduce((total, { memoryKb }) => total + memoryKb, 0) / 1024;
}

/** Resolves when they have all ended by themselves, or the time is up. */
export async function awaitFamily(mark: Mark, limitMs: number): Promise<void> {
  for (const deadline = Date.now() + limitMs; family(mark).length > 0 && Date.now() < deadline;) await sleep(25);
}

/** SIGTERM, then SIGKILL after a grace. Resolves when none is left. */
export async function endFamily(mark: Mark, known: Identity[] = []): Promise<void> {
  const deadline = Date.now() + GRACE_MS;
  const asked = new Set<number>();
  let left = family(mark, known);
  while (left.length > 0) {
    for (const { pid } of left) {
      if (Date.now() > deadline) signalProcess(pid, 'SIGKILL');
      else if (!asked.has(pid)) signalProcess(pid, 'SIGTERM');
      asked.add(pid);
    }
    await sleep(25);
    left = family(mark, left);
  }
}
