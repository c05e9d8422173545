// Stands in for workers/control.ts. Where the scope has `parts`, the worker runs in this process, with those parts.
import * as real from '../../../workers/control.js';
import { currentScope } from './scope.js';

export * from '../../../workers/control.js';

/** Loaded on first use, since it brings Temporal's SDK. */
let loaded;
const inProcess = () => (loaded ??= import('./worker.js'));

/** From then on git gets the environment of the scope that calls it, where it would keep that of its first call. */
export const useGitShells = async () => void (await inProcess());

export const stopGitShells = async () => (await loaded)?.stopGitShells();

export async function ensureWorker(location, how) {
  const { parts } = currentScope();
  return parts ? (await inProcess()).ensureWorker(location, how, parts) : real.ensureWorker(location, how);
}

export async function stopWorker(location, ledger) {
  const wasRunning = currentScope().parts && (await (await loaded)?.stopWorker(location));
  // The real one finds the project's lock free, and so only ends what the agents left.
  return (await real.stopWorker(location, ledger)) || Boolean(wasRunning);
}
