import { closeSync, constants, fstatSync, mkdirSync, openSync, readSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

export interface Excerpt {
  text: string;
  /** The size of the whole file. */
  bytes: number;
}

/** At most `limit` bytes of a regular file, from `start`; a negative start counts from the end. */
export function readExcerpt(file: string, limit: number, start = 0): Excerpt | undefined {
  let descriptor;
  try {
    // An agent may have left a pipe under the name, which must not block the worker.
    descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) return undefined;
    const from = start < 0 ? Math.max(0, stats.size + start) : start;
    const buffer = Buffer.alloc(Math.max(0, Math.min(limit, stats.size - from)));
    const length = readSync(descriptor, buffer, 0, buffer.length, from);
    return { text: new TextDecoder().decode(buffer.subarray(0, length)), bytes: stats.size };
  } finally {
    closeSync(descriptor);
  }
}

export function readJson<T>(file: string): T | undefined {
  const content = readExcerpt(file, Infinity)?.text;
  return content ? (JSON.parse(content) as T) : undefined;
}

/** A reader sees the old file or the new, never half of one. */
export function writeJson(file: string, value: unknown): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.${process.pid}.tmp`, JSON.stringify(value));
  renameSync(`${file}.${process.pid}.tmp`, file);
}

export function isDiskFull(error: unknown): boolean {
  return /ENOSPC|SQLITE_FULL|No space left on device|database or disk is full/.test(String(error));
}
