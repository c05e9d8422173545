// Where a train goes: onto its branch, onto the branch of a pull request, or into merges on the forge.
import type { IssueState } from '../../domain/issues/issue.js';
import type { StackedCommit, TargetMove, Train } from '../../domain/landing/train.js';

export interface Destination {
  /** Adds to the train those of the issues that can go with it, and sets aside those that never can. */
  stack(train: Train, issues: IssueState[]): Promise<void>;
  /** Takes a train there that is marked as landing, and moves the issues that arrive. `mark` is its green verdict's. */
  move(train: Train, mark?: string): Promise<TargetMove>;
  /** After a crash during `move`: moves those of the issues that did arrive. */
  recover(commits: Omit<StackedCommit, 'epoch'>[]): Promise<void>;
}
