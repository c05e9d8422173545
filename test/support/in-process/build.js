// Bundles index.js with hive's source. The bundle differs from the product in the two ways that are set here.
import { fileURLToPath } from 'node:url';
import * as esbuild from 'esbuild';

const here = (file) => fileURLToPath(new URL(file, import.meta.url));

/** The client starts and stops workers through control.js of this folder. */
const ownControl = {
  name: 'own control',
  setup: (build) =>
    build.onResolve({ filter: /\/workers\/control\.js$/ }, ({ importer }) =>
      importer === here('control.js') ? undefined : { path: here('control.js') },
    ),
};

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
    // `process` and `console` are those of scope.js.
    inject: [here('scope.js')],
    plugins: [ownControl],
    logLevel: 'warning',
  });
