// A small process that runs git for the worker. Node starts a program by copying its own process, which for a worker
// takes longer than most git commands do, and stops all of its other work meanwhile.
import { fork, type ChildProcess } from 'node:child_process';
import { join } from 'node:path';
import type { invokeGit } from '../../system/git/invoke.js';
import { packageRoot } from '../../system/project.js';

export type Order = { id: number; args: Parameters<typeof invokeGit> };
export type Receipt = { id: number } & ({ result: Awaited<ReturnType<typeof invokeGit>> } | { error: string });

/** Once dismissed, the clerk finishes what it has begun, and no further order is answered. */
export function gitClerk(env: NodeJS.ProcessEnv): { run: typeof invokeGit; dismiss: () => void } {
  let isDismissed = false;
  const open = new Map<number, (receipt: Receipt) => void>();
  let [clerk, orders]: [ChildProcess | undefined, number] = [undefined, 0];

  function hire(): ChildProcess {
    // In a group of its own, Ctrl-C does not cut a git command short.
    const child = fork(join(packageRoot, 'dist', 'git-process.js'), {
      execArgv: ['--max-semi-space-size=1', '--heap-growing-percent=20', '--no-opt'],
      env: { ...process.env, ...env },
      detached: true,
    });
    const onGone = () => {
      if (clerk !== child || isDismissed) return;
      clerk = undefined;
      for (const [id, settle] of open) settle({ id, error: 'The process that runs git has ended.' });
    };
    return child
      .on('message', (receipt: Receipt) => open.get(receipt.id)?.(receipt))
      .on('exit', onGone)
      .on('error', onGone);
  }

  clerk = hire();
  const run: typeof invokeGit = async (...args) => {
    const order: Order = { id: ++orders, args };
    const receipt = await new Promise<Receipt>((settle) => {
      open.set(order.id, settle);
      if (!isDismissed) (clerk ??= hire()).send(order);
    });
    open.delete(order.id);
    if ('error' in receipt) throw new Error(receipt.error);
    return receipt.result;
  };
  function dismiss(): void {
    isDismissed = true;
    if (clerk?.connected) clerk.disconnect();
  }
  return { run, dismiss };
}
