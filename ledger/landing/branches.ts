import { documents } from '../documents.js';

/** What the last test of a branch's tip showed. Its id is the branch's name. */
export interface BranchRecord {
  id: string;
  /** The commit and the test command that passed on it, hashed. */
  green?: string;
  /** The commit that failed. */
  red?: string;
}

export const branches = documents<BranchRecord>('branch');
