import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readSync,
  renameSync,
  writeFileSync,
  type Stats,
} from 'node:fs';
import { dirname, join } from 'node:path';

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

/** Of the file or link itself. Nothing if there is none, or it cannot be reached. */
export function statusOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** A folder is within itself. */
export const isWithin = (folder: string, path: string) => `${path}/`.startsWith(`${folder}/`);

/** How the file system of a checkout compares names, if it ignores their case, as macOS does by default. */
export function caseFolding(checkout: string): ((name: string) => string) | undefined {
  return existsSync(join(checkout, '.GIT')) ? (name) => name.normalize().toLowerCase() : undefined;
}

export function isDiskFull(error: unknown): boolean {
  return /ENOSPC|EDQUOT|SQLITE_FULL|No space left on device|Dis[ck] quota exceeded|Out of diskspace|database or disk is full/.test(
    String(error),
  );
}
