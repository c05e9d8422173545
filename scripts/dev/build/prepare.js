// Makes a fresh clone ready: installs what is missing, then builds. It may import nothing that needs installing.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('../../..', import.meta.url)));

// `npm install -g git+URL` also gets here without the dev dependencies.
if (!existsSync('node_modules/esbuild')) {
  const flags = ['--global=false', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--prefix', '.'];
  execFileSync('npm', ['install', ...flags], { stdio: ['ignore', 2, 2] });
}

const { build, declareTypes } = await import('./bundle.js');
await build();
if (process.argv.includes('--types')) declareTypes();
