import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Readable, Writable } from 'node:stream';
import { endFamily, familyMemoryMb, signalProcess, type Mark } from './family.js';

export interface Exit {
  /** 127, as in a shell, when the program could not be started. */
  code: number | null;
  signal: NodeJS.Signals | null;
}

export interface Child {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Never rejects. Settles once the program has exited and what it printed has been read. */
  exited: Promise<Exit>;
}

/** How long a pipe may stay open after the exit, held by a child that was left in the background. */
const DRAIN_MS = 500;

/** Starts programs in one directory and environment, and ends them with all that they started. */
export class Supervisor {
  private readonly mark: Required<Mark>;
  private readonly running = new Set<number>();
  private readonly groups: number[] = [];

  /** `owner` is the variable that marks a project's processes, by which its next start finds survivors. */
  constructor(
    owner: string,
    private readonly cwd: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    this.mark = { name: owner, value: randomUUID() };
  }

  /** Runs a user's shell command. `args` are appended as they are, never read by the shell. */
  launch(command: string, args: string[] = []): Child {
    const script = args.length > 0 ? `${command} "$@"` : command;
    const env = { ...this.env, PWD: this.cwd, [this.mark.name]: this.mark.value };
    const child = spawn('/bin/sh', ['-c', script, 'sh', ...args], { cwd: this.cwd, env, detached: true });
    const { pid } = child;
    if (pid) this.running.add(pid);
    // A program may exit without reading its input.
    child.stdin.on('error', () => {});
    const exited = new Promise<Exit>((resolve) => {
      child.once('error', () => resolve({ code: 127, signal: null }));
      child.once('close', (code, signal) => resolve({ code, signal }));
      child.once('exit', (code, signal) => {
        if (pid) this.running.delete(pid);
        if (pid && signalProcess(-pid, 0)) this.groups.push(pid);
        setTimeout(resolve, DRAIN_MS, { code, signal }).unref();
      });
    });
    return { stdin: child.stdin, stdout: child.stdout, stderr: child.stderr, exited };
  }

  memoryMb(): number {
    return familyMemoryMb(this.mark);
  }

  async end(): Promise<void> {
    await endFamily(this.mark, [...this.running]);
    for (const group of this.groups.splice(0)) signalProcess(-group, 'SIGKILL');
  }
}

export function describeExit({ code, signal }: Exit): string {
  return signal ? `was ended by ${signal}` : `exited with code ${code}`;
}
