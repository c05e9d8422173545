// Builds the command line: one script, and the code that V8 compiles of it. See scripts/cli/launch.js.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as esbuild from 'esbuild';

/** A script can only `require`, and these have no form for that. */
const ONLY_MODULES = ['log-update', 'marked', '@agentclientprotocol/sdk'];

/** V8 compiles a function when it is first called. These run in one process, whose code is then saved. */
const COMMONEST = [['create', 'An issue'], ['list'], ['status']];
const COMPILE = `
  import { once } from 'node:events';
  import { writeFileSync } from 'node:fs';
  process.execArgv = [];
  const [file, ...commands] = JSON.parse(process.argv[1]);
  process.argv = ['node', 'hive', '--version'];
  const { compiled, script, run } = await import(file);
  for (const args of commands) {
    await once(process, 'beforeExit');
    process.argv = ['node', 'hive', ...args];
    setImmediate(run);
  }
  process.on('exit', () => writeFileSync(compiled, script.createCachedData()));`;

function compile() {
  const folder = mkdtempSync(join(tmpdir(), 'hive-build-'));
  const env = { PATH: process.env.PATH, HOME: folder, HIVE_HOME: join(folder, 'home') };
  const options = { cwd: folder, env, stdio: ['ignore', 'ignore', 2] };
  const input = JSON.stringify([pathToFileURL('dist/hive.js'), ...COMMONEST]);
  try {
    execFileSync('git', ['init', '--quiet', '--initial-branch=main'], options);
    execFileSync(process.execPath, ['--input-type=module', '--eval', COMPILE, input], options);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** One character beyond ASCII, as esbuild leaves in a regular expression, makes the whole script slow to read. */
const escaped = (code) => code.replace(/[^\0-\x7f]/g, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`);

export async function bundleCommandLine(external) {
  const { outputFiles } = await esbuild.build({
    entryPoints: ['scripts/cli/main.ts'],
    write: false,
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
  writeFileSync('dist/cli.js', escaped(outputFiles[0].text));
  copyFileSync('scripts/cli/launch.js', 'dist/hive.js');
  chmodSync('dist/hive.js', 0o755);
  compile();
}
