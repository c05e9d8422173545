// A person's commands. Each is one transaction: check the state, make the visible change, and post the signal.
import { HIVE, PERSON } from '../../domain/agents/team.js';
import { InputError } from '../../domain/errors.js';
import { hasEnded, type Issue } from '../../domain/issues/issue.js';
import { steer, type Command } from '../../domain/issues/steering.js';
import { sendMessage } from '../agents/messages.js';
import { record } from '../events.js';
import { findEntry } from '../landing/queue.js';
import type { Ledger } from '../ledger.js';
import { interruptAttempt } from './attempts.js';
import { dependentsOf, openBlockers } from './dependencies.js';
import { finalizeEpicIfDone } from './endings.js';
import { childrenOf, getIssue, overrule } from './issues.js';

function announce(ledger: Ledger, before: Issue, after: Issue, command: Command): void {
  const about = { issue: before.id };
  const to = after.progress.agent ?? 'worker';
  if (command.action === 'cancel') record(ledger, 'canceled', { reason: after.reason }, about);
  else if (command.action === 'escalate') record(ledger, 'escalated', { reason: after.reason ?? '' }, about);
  else record(ledger, 'steered', { action: command.action }, about);

  if (command.action === 'approve') sendMessage(ledger, after, { from: PERSON, to: HIVE, type: 'approve' });
  if (['tell', 'retry', 'reject'].includes(command.action) && 'text' in command && command.text) {
    sendMessage(ledger, after, { from: PERSON, to, type: 'task', context: command.text });
  }
}

export function applyCommand(ledger: Ledger, id: string, command: Command): Issue {
  return ledger.transaction(() => {
    const issue = getIssue(ledger, id);
    const changes = steer(issue, command, Date.now());
    if (!changes && command.action !== 'tell') return issue;
    if (findEntry(ledger, issue.id)?.landing) {
      throw new InputError(`It is too late: ${issue.id} is landing on the target branch. Revert its commit instead.`);
    }
    const changed = changes ? overrule(ledger, issue, changes) : issue;
    announce(ledger, issue, changed, command);
    if (changed.progress.attempt > issue.progress.attempt || ['cancel', 'escalate'].includes(command.action)) {
      interruptAttempt(ledger, issue, changed.reason ?? `A person said: ${command.action}.`);
    }
    for (const child of childrenOf(ledger, issue.id)) {
      if (!hasEnded(child.status)) applyCommand(ledger, child.id, command);
    }
    if (command.action === 'cancel') finalizeEpicIfDone(ledger, issue.parent);
    return changed;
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
    !canceled.has(issue.id) && openBlockers(ledger, issue).every((b) => canceled.has(b.id));
  return { canceled: [...canceled.values()], freed: [...dependents.values()].filter(isFreed) };
}

export function cancelIssue(ledger: Ledger, id: string, options: { reason?: string; cascade?: boolean }) {
  return ledger.transaction(() => {
    const reach = reachOfCancel(ledger, id, options.cascade ?? false);
    for (const [index, { id }] of reach.canceled.entries()) {
      // An epic among them may have ended by now, with its last child.
      if (index === 0 || !hasEnded(getIssue(ledger, id).status)) {
        applyCommand(ledger, id, { action: 'cancel', text: options.reason });
      }
    }
    return reach;
  });
}
