import { closeSync, openSync, readSync } from 'node:fs';
import { InputError, messageOf } from '../../domain/errors.js';
import { formatBytes } from '../../domain/limits.js';

const CHUNK_BYTES = 65_536;

function readAtMost(descriptor: number, limit: number): Buffer {
  const chunks = [];
  for (let total = 0, length = 1; length > 0 && total <= limit; total += length) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    length = readSync(descriptor, chunk);
    chunks.push(chunk.subarray(0, length));
  }
  return Buffer.concat(chunks);
}

/** `-` is standard input. Reading stops at the limit. */
export function readUserBytes(file: string, limit: number): Buffer {
  let bytes;
  try {
    const descriptor = file === '-' ? 0 : openSync(file, 'r');
    try {
      bytes = readAtMost(descriptor, limit);
    } finally {
      if (descriptor !== 0) closeSync(descriptor);
    }
  } catch (error) {
    throw new InputError(`${file} cannot be read: ${messageOf(error)}`);
  }
  if (bytes.length > limit) throw new InputError(`${file} is over the limit of ${formatBytes(limit)}.`);
  return bytes;
}

/** The text of a file that a person wrote. */
export function readUserFile(file: string, limit: number): string {
  const bytes = readUserBytes(file, limit);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new InputError(`${file} is not in the encoding UTF-8. Save it again as UTF-8.`);
  }
}
