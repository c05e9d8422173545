import { simpleGit } from 'simple-git';
import { withoutRepository } from './environment.js';

/** Hive's own bookkeeping takes none of the liberties that a user may have configured. */
const CONFIG = [
  'gc.auto=0',
  'maintenance.auto=false',
  'merge.autoStash=false',
  'merge.verifySignatures=false',
  'pull.twohead=ort',
  'rerere.enabled=false',
  'submodule.recurse=false',
  'log.showSignature=false',
  'color.ui=false',
];

let inherited: NodeJS.ProcessEnv | undefined;

export interface GitOptions {
  config?: string[];
  env?: Record<string, string>;
  input?: string;
  /** Hive's own bookkeeping runs no hook, unless this is set. */
  hooks?: boolean;
  /** Exit codes that are answers, not errors. */
  expect?: number[];
}

export async function invokeGit(
  cwd: string,
  args: string[],
  { env, input, hooks, expect = [], ...options }: GitOptions,
) {
  const config = [...CONFIG, ...(hooks ? [] : ['core.hooksPath=/dev/null']), ...(options.config ?? [])];
  inherited ??= withoutRepository(process.env);
  const environment = { ...inherited, LC_ALL: 'C', GIT_OPTIONAL_LOCKS: '0', ...env };
  let [code, stderr] = [0, ''];
  const stdout = await simpleGit({
    baseDir: cwd,
    config,
    // The user's own environment and hive's fixed settings; no agent's text comes this way.
    allowEnvironment: Object.keys(environment),
    allowConfig: ['*'],
    completion: { onExit: false },
    input: () => input,
    // Left alone, simple-git takes a failure with nothing on standard error for a success.
    errors: (error, { exitCode, stdErr }) => {
      [code, stderr] = [exitCode, Buffer.concat(stdErr).toString().trim()];
      if (exitCode === 0 || expect.includes(exitCode)) return undefined;
      return Buffer.from(`git ${args[0]}: ${stderr || String(error ?? exitCode)}`);
    },
  })
    .env(environment)
    // It also waits 50 ms after a command that prints nothing, unless it has seen an event on the stream.
    .outputHandler((_command, output) => queueMicrotask(() => output.emit('data', Buffer.alloc(0))))
    .raw(args);
  return { code, stdout, stderr };
}
