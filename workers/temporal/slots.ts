import { setTimeout as sleep } from 'node:timers/promises';
import type { ActivitySlotInfo, CustomSlotSupplier } from '@temporalio/worker';

const LOOK_AGAIN_MS = 250;

/** Slots whose number can change while the poller runs. A poll that is under way has one, and keeps it. */
export function changingSlots(limit: () => number): CustomSlotSupplier<ActivitySlotInfo> {
  let taken = 0;
  let released = new AbortController();
  const take = () => (taken < limit() ? { slot: ++taken } : null);
  return {
    type: 'custom',
    async reserveSlot(_, signal) {
      for (;;) {
        signal.throwIfAborted();
        const permit = take();
        if (permit) return permit;
        await sleep(LOOK_AGAIN_MS, undefined, { signal: AbortSignal.any([signal, released.signal]) }).catch(() => {});
      }
    },
    tryReserveSlot: take,
    markSlotUsed() {},
    releaseSlot() {
      taken -= 1;
      released.abort();
      released = new AbortController();
    },
  };
}
