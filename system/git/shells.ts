// Runs git through shells that stay running. Node starts a program by copying its own process, which for a worker takes
// several times as long as most git commands do, and stops all of its other work meanwhile.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { GitCall, GitExit, RunGit } from './call.js';

const MOST_IDLE = 12;

/** Between single quotes a shell reads every character as it is. */
const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/**
 * It prints git's output, and then the exit code and the errors, each after `boundary`. The shell itself collects the
 * errors, so that git can finish when the worker is gone. The braces keep a script that is cut short from running.
 */
function scriptFor({ cwd, config, args, env, input }: GitCall, boundary: string): string {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${quote(value)}`);
  const words = ['-C', cwd, ...config.flatMap((setting) => ['-c', setting]), ...args].map(quote);
  const git = [...variables, 'git', ...words, '2>&1 >&3 3>&-'].join(' ');
  if (git.includes('\0')) throw new Error(`git ${args[0]}: an argument holds a NUL character.`);
  const escaped = input?.replaceAll('\\', '\\\\').replaceAll('\0', '\\0000');
  const command = escaped ? `printf %b ${quote(escaped)} | ${git}` : `${git} </dev/null`;
  return `{ errors=$(${command}); printf '${boundary}%s${boundary}%s${boundary}\\n' $? "$errors"; } 3>&1\n`;
}

/** It runs one command at a time, and ends when its input does. */
function startShell(env: NodeJS.ProcessEnv) {
  // In a group of its own, Ctrl-C does not cut a git command short.
  const child = spawn('/bin/sh', { cwd: '/', env, detached: true, stdio: ['pipe', 'pipe', 'ignore'] });
  let [isGone, onGone] = [false, () => {}];
  for (const event of ['error', 'exit']) child.on(event, () => ((isGone = true), onGone()));
  child.stdin.on('error', () => {});
  child.stdout.setEncoding('utf8');
  // Where the shell is bash, it takes options and functions from the environment.
  child.stdin.write('set +e; unset -f git printf\n');

  const run = (call: GitCall) =>
    new Promise<GitExit>((resolve, reject) => {
      const boundary = randomUUID();
      let [printed, end] = ['', ''];
      child.stdin.write(scriptFor(call, boundary));
      onGone = () => reject(new Error('The shell that runs git has ended.'));
      child.stdout.removeAllListeners('data').on('data', (text: string) => {
        [printed, end] = [printed + text, (end + text).slice(-boundary.length - 2)];
        const [stdout = '', code, stderr = '', last] = end.endsWith(`${boundary}\n`) ? printed.split(boundary) : [];
        if (last) resolve({ code: Number(code), stdout, stderr });
      });
    });
  return { run, isGone: () => isGone, close: () => void child.stdin.end() };
}

/** After `stop`, the shells finish the commands that they have begun, and no further call is answered. */
export function gitShells(env: NodeJS.ProcessEnv): { run: RunGit; stop: () => void } {
  let idle: ReturnType<typeof startShell>[] = [];
  let isStopped = false;

  const run: RunGit = async (call) => {
    if (isStopped) return new Promise(() => {});
    idle = idle.filter(({ isGone }) => !isGone());
    const shell = idle.pop() ?? startShell(env);
    try {
      const exit = await shell.run(call);
      return isStopped ? new Promise(() => {}) : exit;
    } finally {
      if (isStopped || idle.length >= MOST_IDLE) shell.close();
      else idle.push(shell);
    }
  };
  function stop(): void {
    isStopped = true;
    for (const shell of idle) shell.close();
  }
  return { run, stop };
}
