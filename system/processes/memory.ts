import { setTimeout as sleep } from 'node:timers/promises';
import { platform } from './platform.js';

const MB = 2 ** 20;
/** A program takes its memory only some time after it starts, so until then its estimate stands in. */
const RAMP_UP_MS = 2000;

const admitted = new Set<{ mb: number; at: number }>();

function freeMb(): number {
  const { bytes, isMeasured } = platform.freeMemory();
  const unmeasured = [...admitted].filter(({ at }) => !isMeasured || Date.now() - at < RAMP_UP_MS);
  return bytes / MB - unmeasured.reduce((sum, { mb }) => sum + mb, 0);
}

/** Runs `work` once its estimate fits in free memory with `spareMb` left over. One run always may. */
export async function withMemory<T>(
  mb: number,
  spareMb: number,
  signal: AbortSignal,
  work: () => Promise<T>,
): Promise<T> {
  while (admitted.size > 0 && freeMb() < mb + spareMb) await sleep(100, undefined, { signal });
  const entry = { mb, at: Date.now() };
  admitted.add(entry);
  try {
    return await work();
  } finally {
    admitted.delete(entry);
  }
}
