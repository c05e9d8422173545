import { totalmem } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';

const MB = 2 ** 20;
/** A program takes its memory only some time after it starts, so until then its estimate stands in. */
const RAMP_UP_MS = 2000;

const admitted = new Set<{ mb: number; at: number }>();

function freeMb(): number {
  // macOS counts its file cache as used, so there only the estimates are known.
  const isMeasured = process.platform === 'linux';
  const unmeasured = [...admitted].filter(({ at }) => !isMeasured || Date.now() - at < RAMP_UP_MS);
  return (
    (isMeasured ? process.availableMemory() : totalmem() / 2) / MB - unmeasured.reduce((sum, { mb }) => sum + mb, 0)
  );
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
