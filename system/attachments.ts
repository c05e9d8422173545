// The contents of a project's attachments, each in a file that is named by its hash.
import { hash, randomUUID } from 'node:crypto';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { plainName, type Attachment } from '../domain/issues/attachments.js';
import { statusOf } from './files.js';
import { projectPath, type ProjectLocation } from './project.js';

/** In base64, this fits well within one of Temporal's payloads. */
const PART_BYTES = 512 * 1024;

export const attachmentsFolder = (location: ProjectLocation) => projectPath(location, 'attachments');

export const storedFile = (location: ProjectLocation, sha256: string) =>
  projectPath(location, 'attachments', sha256.replace(/[^\da-f]/g, ''));

/** Nothing if it is not stored. */
export const storedBytes = (location: ProjectLocation, sha256: string) => statusOf(storedFile(location, sha256))?.size;

export function storeAttachment(location: ProjectLocation, name: string, content: Buffer): Attachment {
  const sha256 = hash('sha256', content);
  const file = storedFile(location, sha256);
  const draft = `${file}.${randomUUID()}`;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(draft, content, { mode: 0o600 });
  renameSync(draft, file);
  return { name: plainName(name), bytes: content.length, sha256 };
}

/** In base64. It is empty at the end of the file. */
export async function readPart(location: ProjectLocation, sha256: string, position: number): Promise<string> {
  const file = await open(storedFile(location, sha256));
  const { buffer, bytesRead } = await file.read(Buffer.alloc(PART_BYTES), { position }).finally(() => file.close());
  return buffer.toString('base64', 0, bytesRead);
}
