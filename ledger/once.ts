import { documents } from './documents.js';
import type { Ledger } from './ledger.js';

/** Far more than can be in flight at once. */
const KEPT = 500;

const done = documents<{ id: string; result?: unknown }>('once');

/** For an activity that Temporal may run again: `work` is done once for its key, and its result is given each time. */
export function once<Result>(ledger: Ledger, key: string, work: () => Result): Result {
  return ledger.transaction(() => {
    const { result } = done.find(ledger, key) ?? done.put(ledger, { id: key, result: work() });
    done.prune(ledger, KEPT);
    return result as Result;
  });
}
