import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { limits } from '../../domain/limits.js';

const TAIL_CHARACTERS = 6000;

/** A program's output on disk. A full file becomes `FILE.1`, so the latest is always there and the size is bounded. */
export class OutputLog {
  /** The end of what was written through this object. */
  tail = '';
  private bytes: number;

  constructor(readonly file: string) {
    this.bytes = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  }

  write(text: string): void {
    if (text === '') return;
    this.tail = (this.tail + text).slice(-TAIL_CHARACTERS);
    try {
      if (this.bytes === 0) mkdirSync(dirname(this.file), { recursive: true });
      if (this.bytes > limits.logBytes) {
        renameSync(this.file, `${this.file}.1`);
        this.bytes = 0;
      }
      appendFileSync(this.file, text);
      this.bytes += Buffer.byteLength(text);
    } catch {
      // A full disk costs the log, not the work.
    }
  }
}
