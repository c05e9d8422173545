// A project is behind when its records come from a backup, or were lost: git and Temporal may know of more.
import { BEHIND } from './backups.js';
import { documents } from './documents.js';
import type { Ledger } from './ledger.js';

const marks = documents<{ id: string }>(BEHIND);

export const isBehind = (ledger: Ledger) => marks.find(ledger, BEHIND) !== undefined;
export const markBehind = (ledger: Ledger) => void marks.put(ledger, { id: BEHIND });
export const markCaughtUp = (ledger: Ledger) => marks.remove(ledger, BEHIND);
