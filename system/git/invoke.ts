// How a command runs git. A worker, which runs it far more often, has shells.ts.
import { simpleGit } from 'simple-git';
import type { RunGit } from './call.js';
import { withoutRepository } from './environment.js';

export const invokeGit: RunGit = async ({ cwd, config, args, env, input }) => {
  const environment = { ...withoutRepository(process.env), ...env };
  let [code, stderr] = [0, ''];
  const stdout = await simpleGit({
    baseDir: cwd,
    config,
    // The user's own environment and hive's fixed settings; no agent's text comes this way.
    allowEnvironment: Object.keys(environment),
    allowConfig: ['*'],
    completion: { onExit: false },
    input: () => input,
    // The caller judges the exit code. simple-git would take a failure with nothing on standard error for a success.
    errors: (_error, { exitCode, stdErr }) => void ([code, stderr] = [exitCode, Buffer.concat(stdErr).toString()]),
  })
    .env(environment)
    // It also waits 50 ms after a command that prints nothing, unless it has seen an event on the stream.
    .outputHandler((_command, output) => queueMicrotask(() => output.emit('data', Buffer.alloc(0))))
    .raw(args);
  return { code, stdout, stderr };
};
