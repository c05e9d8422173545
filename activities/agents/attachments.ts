// Gives a run its attachments as files in its working directory, which every backend and sandbox lets an agent read.
import { constants } from 'node:fs';
import { copyFile, mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ATTACHMENTS_FOLDER, pathOfAttachment, type Attachment } from '../../domain/issues/attachments.js';
import { storeAttachment, storedBytes, storedFile } from '../../system/attachments.js';
import type { Execution } from './turn.js';

/** A host gets each from its home once. */
async function fetchFromHome({ context, reporter }: Execution, { name, bytes, sha256 }: Attachment): Promise<void> {
  const parts: Buffer[] = [];
  for (let position = 0; position < bytes && parts.at(-1)?.length !== 0; position += parts.at(-1)!.length) {
    reporter.signal.throwIfAborted();
    parts.push(Buffer.from(await reporter.home.readAttachment(sha256, position), 'base64'));
  }
  storeAttachment(context, name, Buffer.concat(parts));
}

export async function withAttachments<T>(execution: Execution, work: () => Promise<T>): Promise<T> {
  const { context, cwd, briefing } = execution;
  const { attachments = [] } = briefing;
  if (attachments.length === 0) return work();
  const folder = join(cwd, ATTACHMENTS_FOLDER);
  const clear = () => rm(folder, { recursive: true, force: true });
  await clear();
  try {
    await mkdir(folder);
    await writeFile(join(folder, '.gitignore'), '*\n');
    for (const [index, attachment] of attachments.entries()) {
      if (storedBytes(context, attachment.sha256) === undefined) await fetchFromHome(execution, attachment);
      const copy = join(cwd, pathOfAttachment(attachment, index));
      await copyFile(storedFile(context, attachment.sha256), copy, constants.COPYFILE_FICLONE);
    }
    return await work();
  } finally {
    await clear();
  }
}
