import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Agents put their shell commands in process groups of their own, and orphans lose their parent. What they all keep is
 * the environment, so hive knows its own processes by a variable that it set when it started the first of them.
 */
export interface Mark {
  name: string;
  /** Without a value, the mark matches every process that has the variable. */
  value?: string;
}

interface Process {
  pid: number;
  parent: number;
  group: number;
  memoryKb: number;
  environment: string;
}

const GRACE_MS = 2000;
const PAGE_KB = 4;

export const ps = (...args: string[]) => spawnSync('ps', args, { encoding: 'utf8', maxBuffer: Infinity }).stdout.trim();

/** The fields of /proc/PID/stat from the state on. */
export function statFields(pid: string | number): string[] {
  const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

function readProcess(pid: string): Process[] {
  try {
    const fields = statFields(pid);
    const [parent, group, pages] = [1, 2, 21].map((index) => Number(fields[index])) as [number, number, number];
    if (fields[0] === 'Z' || group === 0) return [];
    const environment = `\0${readFileSync(`/proc/${pid}/environ`, 'latin1')}`;
    return [{ pid: Number(pid), parent, group, memoryKb: pages * PAGE_KB, environment }];
  } catch {
    return []; // Gone, or another user's.
  }
}

function listProcesses(): Process[] {
  if (process.platform === 'linux') {
    return readdirSync('/proc')
      .filter((name) => /^\d+$/.test(name))
      .flatMap(readProcess);
  }
  return ps('-xEww', '-o', 'pid=,ppid=,pgid=,rss=,command=')
    .split('\n')
    .map((line) => {
      const words = line.trim().split(/\s+/);
      const [pid, parent, group, memoryKb] = words.map(Number) as [number, number, number, number];
      return { pid, parent, group, memoryKb, environment: `${words.join('\0')}\0` };
    });
}

/** The marked processes, with the descendants and group members that dropped the mark. */
function family({ name, value }: Mark, known: ReadonlySet<number> = new Set()): Process[] {
  const needle = value === undefined ? `\0${name}=` : `\0${name}=${value}\0`;
  const all = listProcesses().filter(({ pid }) => pid !== process.pid);
  const members = new Set(all.filter((p) => known.has(p.pid) || p.environment.includes(needle)).map(({ pid }) => pid));
  for (const member of members) {
    for (const other of all) if (other.parent === member || other.group === member) members.add(other.pid);
  }
  return all.filter(({ pid }) => members.has(pid));
}

export function familyMemoryMb(mark: Mark): number {
  return family(mark).reduce((total, { memoryKb }) => total + memoryKb, 0) / 1024;
}

/** Sends a signal to one process, and tells whether it was there. */
export function signalProcess(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

/** Resolves when they have all ended by themselves, or the time is up. */
export async function awaitFamily(mark: Mark, limitMs: number): Promise<void> {
  for (const deadline = Date.now() + limitMs; family(mark).length > 0 && Date.now() < deadline;) await sleep(25);
}

/** SIGTERM, then SIGKILL after a grace. Resolves when none is left. */
export async function endFamily(mark: Mark, leaders: number[] = []): Promise<void> {
  const deadline = Date.now() + GRACE_MS;
  const asked = new Set<number>();
  let left = family(mark, new Set(leaders));
  while (left.length > 0) {
    for (const { pid } of left) {
      if (Date.now() > deadline) signalProcess(pid, 'SIGKILL');
      else if (!asked.has(pid)) signalProcess(pid, 'SIGTERM');
      asked.add(pid);
    }
    await sleep(25);
    left = family(mark, new Set(left.map(({ pid }) => pid)));
  }
}
