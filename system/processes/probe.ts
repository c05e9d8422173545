import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { endFamily } from './family.js';
import { DRAIN_MS } from './supervisor.js';

/**
 * Asks a program a short question. It may be a wrapper whose child hangs or keeps the pipes open, and that child is then
 * ended too. It stays in this process's group, so that Ctrl-C reaches it.
 */
export async function probeProgram(
  program: string,
  args: string[],
  { env, ...options }: { cwd?: string; env: NodeJS.ProcessEnv; timeout: number },
) {
  const mark = { name: 'HIVE_PROBE', value: randomUUID() };
  const marked = { ...env, [mark.name]: mark.value };
  const child = execa(program, args, { ...options, env: marked, extendEnv: false, reject: false, stdin: 'ignore' });
  const exited = new Promise((resolve) => child.once('exit', resolve));
  const result = await Promise.race([child, exited.then(() => sleep(DRAIN_MS, undefined, { ref: false }))]);
  if (result && !result.timedOut) return result;
  await endFamily(mark);
  for (const stream of [child.stdout, child.stderr]) stream.destroy();
  return child;
}
