import { documents } from '../documents.js';

/** What the last test of a branch's tip showed. Its id is the branch's name. */
export interface BranchRecord {
  id: string;
  /** The commit and the test command that passed on it, hashed. */
  green?: string;
  /** The commit that failed. */
  red?: string;
  /** The forge has merged a tree that hive did not test, so its tip is to be tested. */
  unsure?: boolean;
}

export const branches = documents<BranchRecord>('branch');
