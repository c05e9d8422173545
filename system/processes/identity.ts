import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ps, signalProcess, statFields } from './family.js';

/** A pid is given out again, so a process that was recorded on disk is known by its moment of birth too. */
export interface Identity {
  pid: number;
  born: string;
}

function birthOf(pid: number): string {
  if (process.platform !== 'linux') return ps('-p', String(pid), '-o', 'lstart=');
  try {
    const fields = statFields(pid);
    // The first thread is a zombie already while the others, which hold the files and locks, are still going.
    const isGone = fields[0] === 'Z' && fields[17] === '1';
    return isGone ? '' : `${readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').trim()} ${fields[19]}`;
  } catch {
    return '';
  }
}

export const identify = (pid: number): Identity => ({ pid, born: birthOf(pid) });

export const isAlive = ({ pid, born }: Identity): boolean => born !== '' && birthOf(pid) === born;

/** SIGTERM, and SIGKILL after the grace. Resolves when the process is gone. */
export async function endProcess(identity: Identity, graceMs: number): Promise<void> {
  const deadline = Date.now() + graceMs;
  if (isAlive(identity)) for (const signal of ['SIGTERM', 'SIGCONT'] as const) signalProcess(identity.pid, signal);
  while (isAlive(identity)) {
    if (Date.now() > deadline) signalProcess(identity.pid, 'SIGKILL');
    await sleep(20);
  }
}
