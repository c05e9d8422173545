import { statfsSync } from 'node:fs';
import { messageOf } from '../domain/errors.js';
import { formatBytes } from '../domain/limits.js';
import type { Settings } from '../domain/settings.js';
import { placeHold } from '../ledger/holds.js';
import type { Ledger } from '../ledger/ledger.js';
import { isDiskFull } from './files.js';

/** Something on this machine that keeps all work waiting until it is mended. */
export interface Obstacle {
  kind: 'obstacle';
  key: 'set-up' | 'disk' | 'landing';
  reason: string;
}

const LEAD = {
  'set-up': 'Work waits, because a worktree cannot be set up',
  disk: 'Work waits until there is room on the disk (`hive cleanup` may help)',
  landing: 'Finished work waits, because it cannot land',
};

export function obstacleFrom(error: unknown, otherwise: Obstacle['key']): Obstacle {
  const key = isDiskFull(error) ? 'disk' : otherwise;
  return { kind: 'obstacle', key, reason: `${LEAD[key]}: ${messageOf(error).slice(0, 2000)}` };
}

export function lowDisk(folder: string, { min_free_disk_mb }: Settings): Obstacle | undefined {
  const { bavail, bsize } = statfsSync(folder);
  if (bavail * bsize >= min_free_disk_mb * 2 ** 20) return undefined;
  return obstacleFrom(`${formatBytes(bavail * bsize)} are free, and min_free_disk_mb is ${min_free_disk_mb}.`, 'disk');
}

export function holdFor(ledger: Ledger, { retry_delay }: Settings, { key, reason }: Obstacle): void {
  // Looking at the disk costs nothing, so that delay need not grow.
  const timing = key === 'disk' ? { until: Date.now() + retry_delay } : { firstDelayMs: retry_delay };
  placeHold(ledger, key, { reason, person: true, ...timing });
}
