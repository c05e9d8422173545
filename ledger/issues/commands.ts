// A person's commands. Each is one transaction: check the state, make the visible change, and post the signal.
import { InputError } from '../../domain/errors.js';
import { hasEnded, type Issue } from '../../domain/issues/issue.js';
import { epicCommands, type Command } from '../../domain/issues/moves.js';
import { runsOf } from '../agents/runs.js';
import { listEvents } from '../events.js';
import { keepReview } from '../landing/reviews.js';
import type { Ledger } from '../ledger.js';
import { restorePullRequest } from '../pull-requests/pull-requests.js';
import { dependentsOf, refuseCycles } from './dependencies.js';
import { changeIssue, childrenOf, getIssue } from './issues.js';
import { moveIssue } from './moves.js';
import { issueState } from './state.js';

/** Whether an agent has finished this attempt, and so hears nothing more, while the issue has yet to move on. */
function isLate(ledger: Ledger, { id, epoch, progress }: Issue): boolean {
  return runsOf(ledger, id).some(
    (run) =>
      run.epoch === epoch &&
      (run.task.kind === 'work'
        ? run.task.attempt === progress.attempt && run.report?.result.status === 'success'
        : run.task.kind === 'mend' && run.report?.result.status === 'merged'),
  );
}

/** To pause, resume or cancel an epic is to do the same to its children. */
export function applyCommand(ledger: Ledger, id: string, command: Command): Issue {
  return ledger.transaction(() => {
    const before = getIssue(ledger, id);
    const after = moveIssue(ledger, before.id, { by: 'person', ...command, isLate: isLate(ledger, before) });
    if ('refused' in after) throw new InputError(after.refused);
    if (before.stage === 'review' && after.stage === 'work' && 'text' in command)
      keepReview(ledger, before, command.text);
    const isPassedOn = after.epoch > before.epoch && epicCommands.includes(command.kind);
    const children = isPassedOn ? childrenOf(ledger, after.id) : [];
    for (const { id, status, progress } of children) {
      // No agent may start in a worktree that a person is in.
      if (!hasEnded(status) && !(command.kind === 'resume' && progress.taken)) applyCommand(ledger, id, command);
    }
    return after;
  });
}

function reopenAlone(ledger: Ledger, issue: Issue): string[] {
  const epic = issue.parent ? getIssue(ledger, issue.parent) : undefined;
  const above = issue.status === 'canceled' && epic?.status === 'canceled' ? reopenAlone(ledger, epic) : [];
  // An epic that has landed, or is up for review, takes no more work.
  if (epic && (epic.status === 'finalized' || epic.stage !== null))
    changeIssue(ledger, issue, { parent: null, target_branch: issueState(ledger, issue).base });
  applyCommand(ledger, issue.id, { kind: 'reopen' });
  restorePullRequest(ledger, issue.id);
  return [...above, issue.id];
}

/** Also the canceled epics above it, and the issues in it that were canceled along with it. Gives the ids of all. */
export function reopenIssue(ledger: Ledger, id: string): string[] {
  const canceledAt = (issue: Issue) => listEvents(ledger, { issue: issue.id, type: 'canceled', last: 1 })[0]?.id ?? 0;
  return ledger.transaction(() => {
    const issue = getIssue(ledger, id);
    const along = childrenOf(ledger, issue.id).filter(
      (child) => child.status === 'canceled' && canceledAt(child) >= canceledAt(issue),
    );
    const reopened = [...reopenAlone(ledger, issue), ...along.flatMap((child) => reopenIssue(ledger, child.id))];
    refuseCycles(ledger);
    if (issue.type === 'epic' && issueState(ledger, issue).pullRequest?.id === issue.id)
      moveIssue(ledger, issue.id, { by: 'hive', kind: 'child_left' });
    return reopened;
  });
}

/** What a cancel would end, and which dependents would then be free to start. */
export function reachOfCancel(ledger: Ledger, id: string, cascade: boolean): { canceled: Issue[]; freed: Issue[] } {
  const root = getIssue(ledger, id);
  const canceled = new Map([[root.id, root]]);
  const dependents = new Map<string, Issue>();
  const keep = (into: Map<string, Issue>, issues: Issue[]) =>
    issues.filter(({ status }) => !hasEnded(status)).forEach((issue) => into.set(issue.id, issue));
  for (const issue of canceled.values()) {
    keep(canceled, childrenOf(ledger, issue.id));
    keep(cascade ? canceled : dependents, dependentsOf(ledger, issue.id));
  }
  const isFreed = (issue: Issue) =>
    !canceled.has(issue.id) && issueState(ledger, issue).blockers.every((b) => canceled.has(b.id));
  return { canceled: [...canceled.values()], freed: [...dependents.values()].filter(isFreed) };
}

export function cancelIssue(ledger: Ledger, id: string, options: { reason?: string; cascade?: boolean }) {
  return ledger.transaction(() => {
    const reach = reachOfCancel(ledger, id, options.cascade ?? false);
    for (const [index, { id }] of reach.canceled.entries()) {
      // An epic among them may have ended by now, with its last child.
      if (index === 0 || !hasEnded(getIssue(ledger, id).status)) {
        applyCommand(ledger, id, { kind: 'cancel', text: options.reason });
      }
    }
    return reach;
  });
}
