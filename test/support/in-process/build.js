// Bundles index.js with hive's source, and with the three stand-ins of this folder.
import { fileURLToPath } from 'node:url';
import * as esbuild from 'esbuild';

const here = (file) => fileURLToPath(new URL(file, import.meta.url));

/** Only the stand-in itself gets the real module. */
const standIn = (filter, file) => ({
  name: file,
  setup: (build) =>
    build.onResolve({ filter }, ({ importer }) => (importer === here(file) ? undefined : { path: here(file) })),
});

export const buildInProcess = () =>
  esbuild.build({
    entryPoints: { 'dev-tests': here('index.js') },
    // Hive finds its package one folder up from its code.
    outdir: here('../../../dist'),
    chunkNames: 'dev-tests-[hash]',
    bundle: true,
    splitting: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
    inject: [here('scope.js')],
    plugins: [standIn(/\/workers\/control\.js$/, 'control.js'), standIn(/^node:child_process$/, 'child-process.js')],
    logLevel: 'warning',
  });
