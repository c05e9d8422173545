// Builds the command line: one script, and the code that V8 compiles of it. See scripts/cli/launch.js.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, writeFileSync } from 'node:fs';
import * as esbuild from 'esbuild';

/** A script can only `require`, and these have no form for that. */
const ONLY_MODULES = ['log-update', 'marked', '@agentclientprotocol/sdk'];

/** V8 compiles a function when it is first called, and this loads what the commonest commands need. */
const COMPILE = `
  import { writeFileSync } from 'node:fs';
  process.argv = ['node', 'hive', 'status', '--help'];
  process.execArgv = [];
  const { script } = await import('./dist/hive.js');
  process.on('exit', () => writeFileSync('dist/cli.compiled', script.createCachedData()));`;

export async function bundleCommandLine(external) {
  await esbuild.build({
    entryPoints: ['scripts/cli/main.ts'],
    outfile: 'dist/cli.js',
    bundle: true,
    format: 'cjs',
    platform: 'node',
    target: 'node20',
    supported: { 'dynamic-import': false },
    external: external.filter((name) => !ONLY_MODULES.includes(name)),
    define: { 'import.meta.url': 'programUrl' },
    banner: { js: "(function (require, programUrl) { 'use strict';" },
    footer: { js: '})' },
    minifyWhitespace: true,
    lineLimit: 120,
    logLevel: 'warning',
  });
  copyFileSync('scripts/cli/launch.js', 'dist/hive.js');
  chmodSync('dist/hive.js', 0o755);
  writeFileSync('dist/cli.compiled', '');
  const env = { ...process.env, NODE_OPTIONS: '' };
  execFileSync(process.execPath, ['--input-type=module', '--eval', COMPILE], { env, stdio: ['ignore', 'ignore', 2] });
}
