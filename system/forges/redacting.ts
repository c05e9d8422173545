// Every text that hive writes on a forge passes through `redact`, whoever wrote it.
import type { Forge } from './forge.js';
import type { Tracker } from './tracker.js';

export type Redact = <T>(value: T) => Promise<T>;

export function redactingForge(forge: Forge, redact: Redact): Forge {
  return {
    ...forge,
    open: async ({ title, body, ...rest }) => forge.open({ ...rest, ...(await redact({ title, body })) }),
    update: async (number, { title, body, ...rest }) =>
      forge.update(number, { ...rest, ...(await redact({ title, body })) }),
    comment: async (number, key, text) => forge.comment(number, key, await redact(text)),
    merge: async (number, { title, message, ...rest }) =>
      forge.merge(number, { ...rest, ...(await redact({ title, message })) }),
  };
}

export function redactingTracker(tracker: Tracker, redact: Redact): Tracker {
  return { ...tracker, comment: async (number, key, text) => tracker.comment(number, key, await redact(text)) };
}
