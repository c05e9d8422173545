// Runs one of the developers' programs, such as scripts/dev/bench, which are no part of the package.
import { spawnSync } from 'node:child_process';
import * as esbuild from 'esbuild';

const [name, ...args] = process.argv.slice(2);
const outfile = `dist/dev-${name}.mjs`;
await esbuild.build({
  entryPoints: [`scripts/dev/${name}/main.ts`],
  outfile,
  bundle: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
});
process.exitCode = spawnSync(process.execPath, [outfile, ...args], { stdio: 'inherit' }).status ?? 1;
