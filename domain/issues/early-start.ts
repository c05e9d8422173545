// With `start_early`, how far an issue may go while its blockers have yet to land. It never lands before them.
import { ownsPullRequest, type Blocker, type IssueState } from './issue.js';

export interface EarlyStarts {
  isOn: boolean;
  /** Whether one pull request can be opened against the branch of another. A fork's cannot. */
  stacks: boolean;
}

/** The blocker on whose pull request the issue's own is stacked, or is to be. */
export function stackedOn(issue: IssueState): Blocker | undefined {
  const [blocker, ...others] = issue.blockers;
  if (others.length > 0) return undefined;
  if (ownsPullRequest(issue)) return issue.pullRequest!.stackedOn?.id === blocker?.id ? blocker : undefined;
  return issue.pullRequestOwner === issue.id && blocker?.stage === 'merge' && blocker.on_forge ? blocker : undefined;
}

/** In the merge queue, an issue that may go on does so only in one train with its blockers, or stacked on one. */
export function mayGoAhead(issue: IssueState, { isOn, stacks }: EarlyStarts): boolean {
  const { type, stage, base, blockers, progress } = issue;
  if (ownsPullRequest(issue)) return stackedOn(issue) !== undefined;
  // A report would end at once, and an epic has no work of its own.
  if (!isOn || progress.early === 'given up' || type === 'research' || type === 'epic' || stage === 'mend')
    return false;
  if (blockers.some(({ target_branch }) => target_branch !== base)) return false;
  if (stage !== 'merge')
    return blockers.every((one) => one.stage === 'merge' || (one.stage === 'review' && one.has_work));
  return blockers.every((one) => one.stage === 'merge' && !one.on_forge) || (stacks && stackedOn(issue) !== undefined);
}
