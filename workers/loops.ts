import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../domain/errors.js';
import type { Ledger } from '../ledger/ledger.js';

const POLL_MS = 50;
const AFTER_FAILURE_MS = 500;

export const every = (ms: number, signal: AbortSignal) => () => sleep(ms, undefined, { signal }).catch(() => {});

/** Does a task again and again, with `pause` between, until the signal. A failure is logged once, and outlived. */
export async function repeat(name: string, signal: AbortSignal, pause: () => Promise<unknown>, task: () => unknown) {
  let lastFailure;
  while (!signal.aborted) {
    try {
      await task();
      lastFailure = undefined;
      await pause();
    } catch (error) {
      if (!signal.aborted && messageOf(error) !== lastFailure) console.warn(`Could not ${name}: ${messageOf(error)}`);
      lastFailure = messageOf(error);
      await sleep(AFTER_FAILURE_MS);
    }
  }
}

/** Gives a function that waits until this process or another has written to the ledger, since it last returned. */
export function ledgerChanges(ledger: Ledger, signal: AbortSignal): () => Promise<void> {
  let [version, hasChanged] = [ledger.dataVersion(), false];
  let wake = () => {};
  ledger.on('commit', () => {
    hasChanged = true;
    // Not at once: what is written in one go is then read in one go.
    setImmediate(wake);
  });
  return async () => {
    while (!signal.aborted && !hasChanged && version === ledger.dataVersion()) {
      await new Promise<void>((resolve) => setTimeout((wake = resolve), POLL_MS));
    }
    if (!signal.aborted) [version, hasChanged] = [ledger.dataVersion(), false];
  };
}
