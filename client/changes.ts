import { configStamp } from '../workers/files/config.js';
import { runningWorker } from '../workers/worker-record.js';
import { capability } from './capability.js';

/** Cheap enough to poll. While `stamp` stays the same for one open hive, so does all that the ledger and the settings tell it. */
export const changeStamp = capability({}, ({ ledger, location }) => {
  const ownWrites = ledger.count('SELECT total_changes()');
  return { stamp: [ledger.dataVersion(), ownWrites, runningWorker(location)?.pid, configStamp(location)].join('.') };
});
