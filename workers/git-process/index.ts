// A small process that runs git for the worker. Node starts a program by copying its own process, which for a worker
// takes longer than most git commands do, and stops all of its other work meanwhile.
import { fork, type ChildProcess } from 'node:child_process';
import { join } from 'node:path';
import type { invokeGit } from '../../system/git/invoke.js';
import { packageRoot } from '../../system/project.js';

export type GitCall = { id: number; args: Parameters<typeof invokeGit> };
export type GitReply = { id: number } & ({ result: Awaited<ReturnType<typeof invokeGit>> } | { error: string });

/** After `stop`, the process finishes the commands that it has begun, and no further call is answered. */
export function gitProcess(env: NodeJS.ProcessEnv): { run: typeof invokeGit; stop: () => void } {
  let isStopped = false;
  const open = new Map<number, (reply: GitReply) => void>();
  let [gitRunner, calls]: [ChildProcess | undefined, number] = [undefined, 0];

  function start(): ChildProcess {
    // In a group of its own, Ctrl-C does not cut a git command short.
    const child = fork(join(packageRoot, 'dist', 'git-process.js'), {
      execArgv: ['--max-semi-space-size=1', '--heap-growing-percent=20', '--no-opt'],
      env: { ...process.env, ...env },
      detached: true,
    });
    const onGone = () => {
      if (gitRunner !== child || isStopped) return;
      gitRunner = undefined;
      for (const [id, settle] of open) settle({ id, error: 'The process that runs git has ended.' });
    };
    return child
      .on('message', (reply: GitReply) => open.get(reply.id)?.(reply))
      .on('exit', onGone)
      .on('error', onGone);
  }

  gitRunner = start();
  const run: typeof invokeGit = async (...args) => {
    const call: GitCall = { id: ++calls, args };
    const reply = await new Promise<GitReply>((settle) => {
      open.set(call.id, settle);
      if (!isStopped) (gitRunner ??= start()).send(call);
    });
    open.delete(call.id);
    if ('error' in reply) throw new Error(reply.error);
    return reply.result;
  };
  function stop(): void {
    isStopped = true;
    if (gitRunner?.connected) gitRunner.disconnect();
  }
  return { run, stop };
}
