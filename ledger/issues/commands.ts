// A person's commands. Each is one transaction: check the state, make the visible change, and post the signal.
import { InputError } from '../../domain/errors.js';
import { hasEnded, type Issue } from '../../domain/issues/issue.js';
import { epicCommands, type Command } from '../../domain/issues/moves.js';
import { keepReview } from '../landing/reviews.js';
import type { Ledger } from '../ledger.js';
import { dependentsOf } from './dependencies.js';
import { childrenOf, getIssue } from './issues.js';
import { moveIssue } from './moves.js';
import { issueState } from './state.js';

/** To pause, resume or cancel an epic is to do the same to its children. */
export function applyCommand(ledger: Ledger, id: string, command: Command): Issue {
  return ledger.transaction(() => {
    const before = getIssue(ledger, id);
    const after = moveIssue(ledger, before.id, { by: 'person', ...command });
    if ('refused' in after) throw new InputError(after.refused);
    if (before.stage === 'review' && (command.kind === 'reject' || command.kind === 'retry'))
      keepReview(ledger, before, command.text);
    const isPassedOn = after.epoch > before.epoch && epicCommands.includes(command.kind);
    const children = isPassedOn ? childrenOf(ledger, after.id) : [];
    for (const child of children) if (!hasEnded(child.status)) applyCommand(ledger, child.id, command);
    return after;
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
