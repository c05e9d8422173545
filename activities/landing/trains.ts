// Makes the next train of the issues that wait.
import { baseOf, type IssueState } from '../../domain/issues/issue.js';
import { isRefinerysToDecide, whyWaiting } from '../../domain/issues/waiting.js';
import { isSameVia, viaOf, type Train, type Via } from '../../domain/landing/train.js';
import { hiveState, queuedIssues } from '../../ledger/issues/state.js';
import { markBatch } from '../../ledger/landing/queue.js';
import { toMerges } from '../pull-requests/to-merges.js';
import { toPullRequest } from '../pull-requests/to-pull-request.js';
import type { Services } from '../services.js';
import type { Destination } from './destination.js';
import { toBranch } from './to-branch.js';

/** Keeps a train's payload small. What is left goes with the next. */
const LONGEST_TRAIN = 256;

/** The issues for a branch that the refinery may look at, oldest first. */
export function queuedFor({ context, ledger }: Services, branch: string): IssueState[] {
  const hive = hiveState(ledger, context);
  const mayGo = (issue: IssueState) => isRefinerysToDecide(whyWaiting(issue, hive));
  return queuedIssues(ledger).filter((issue) => baseOf(issue, context) === branch && mayGo(issue));
}

export function destinationOf(services: Services, branch: string, via?: Via): Destination {
  if (!via) return toBranch(services, branch);
  return via.kind === 'push' ? toPullRequest(services, branch, via.owner) : toMerges(services, branch);
}

/**
 * A train has one destination: that of the oldest issue which can go. Whatever comes while it is being stacked goes
 * too, if it would otherwise wait out a test run.
 */
export async function stackTrain(services: Services, branch: string, base: string, only?: string): Promise<Train> {
  const { context, ledger } = services;
  const { settings } = context;
  const seen = new Set<string>();
  const unseen = () => queuedFor(services, branch).filter(({ id }) => id === (only ?? id) && !seen.has(id));
  for (let waiting = unseen(); waiting[0]; waiting = unseen()) {
    const train: Train = { branch, via: viaOf(waiting[0], settings), base, commits: [] };
    const destination = destinationOf(services, branch, train.via);
    const goesAlong = (issue: IssueState) => isSameVia(viaOf(issue, settings), train.via);
    for (let issues = waiting.filter(goesAlong); issues.length > 0 && train.commits.length < LONGEST_TRAIN;) {
      issues = issues.slice(0, LONGEST_TRAIN - train.commits.length);
      for (const { id } of issues) seen.add(id);
      await destination.stack(train, issues);
      issues = settings.test_command ? unseen().filter(goesAlong) : [];
    }
    if (train.commits.length === 0) continue;
    markBatch(ledger, train.commits);
    return train;
  }
  return { branch, base, commits: [] };
}
