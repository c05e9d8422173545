import { proxyActivities, proxyLocalActivities, type ActivityOptions } from '@temporalio/workflow';
import type { HomeActivities } from '../activities/index.js';

/** Failures of the work are values. What throws is a crash or a full disk, and is tried until it works. */
const retry = { initialInterval: '200ms', maximumInterval: '5s' } as const;

/** Short steps on the home machine. As local activities they cost no round trip through the server. */
export const local = proxyLocalActivities<HomeActivities>({ startToCloseTimeout: '1h', retry });

/** A long step. It has no time limit here, since hive's own timeouts count only time awake. */
export function longRunning<Activities = HomeActivities>(options: ActivityOptions) {
  return proxyActivities<Activities>({ startToCloseTimeout: '365d', heartbeatTimeout: '30s', retry, ...options });
}
