// What a person's command does to an issue. The CLI, the page and signals from the Temporal UI all come through here.
import { InputError } from '../errors.js';
import { hasEnded, statusAt, type Issue, type Progress, type Stage } from './issue.js';
import { inCleanWorktree, retried, switched } from './ladder.js';

export type Command =
  | { action: 'pause' | 'resume' | 'approve' | 'merge' }
  | { action: 'cancel' | 'escalate' | 'reject' | 'tell'; text?: string }
  | { action: 'retry'; text?: string; agent?: string; reset?: boolean }
  | { action: 'switch-agent'; agent?: string };

export function at(stage: Stage, reason: string | null = null): Pick<Issue, 'stage' | 'status' | 'reason'> {
  return { stage, status: statusAt[stage], reason };
}

const backToWork = (progress: Progress): Partial<Issue> => ({ ...at('work'), status: 'open', progress });

/** A person's decision starts a new ladder, anomaly window and allowance. */
function afresh(progress: Progress, now: number): Progress {
  return { ...progress, since: now, failures: [], handedUp: false };
}

/** The change that a command makes, or none where it leaves the issue's workflow as it is. */
export function steer(issue: Issue, command: Command, now: number): Partial<Issue> | undefined {
  const { id, stage, status, progress } = issue;
  const require = (holds: boolean, rule: string) => {
    if (!holds)
      throw new InputError(`${id} is ${status}${stage === 'review' ? ' and waits for review' : ''}: ${rule}.`);
  };
  if (command.action === 'cancel' && status === 'canceled') return undefined;
  require(!hasEnded(status), 'it has ended. File a new issue with `hive create`');
  if (!['pause', 'resume', 'cancel'].includes(command.action)) {
    require(issue.type !== 'epic', `it is an epic. Use ${command.action} on one of its issues`);
  }
  const deadline = issue.deadline !== null && issue.deadline > now ? issue.deadline : null;

  switch (command.action) {
    case 'pause':
    case 'resume':
      return issue.paused === (command.action === 'pause') ? undefined : { paused: !issue.paused };
    case 'cancel':
      return { status: 'canceled', stage: null, paused: false, reason: command.text ?? null };
    case 'escalate':
      return at('escalated', command.text ?? 'A person escalated it.');
    case 'tell':
      return status === 'blocked' ? at('work') : undefined;
    case 'approve':
      require(stage === 'review', 'only work held for review can be finalized. `hive review` lists it');
      return { ...at('gate'), progress: { ...progress, approved: progress.work?.commit ?? 'report' } };
    case 'reject':
      require(stage === 'review', 'only work held for review can be rejected. `hive review` lists it');
      return backToWork({ ...retried(progress), attempt: progress.attempt });
    case 'merge':
      require(progress.agent !== undefined, 'it has no worktree to merge yet');
      return { ...at('seal'), deadline, paused: false };
    case 'switch-agent': {
      const next = stage === null ? progress : switched(progress);
      const agent = command.agent ?? null;
      if (stage === null) return { agent, progress: { ...next, tried: issue.agent ? [issue.agent] : [] } };
      return { ...backToWork(stage === 'escalated' ? afresh(next, now) : next), agent, deadline };
    }
    case 'retry': {
      const waitsForPerson = status === 'escalated' || status === 'blocked' || stage === 'review';
      require(waitsForPerson, 'only an issue that is escalated, blocked or held for review can be retried');
      // An issue that escalated before any agent took it has no attempt to leave behind.
      const next = { ...afresh(progress.agent ? retried(progress) : progress, now), tried: [] };
      const agent = command.agent ?? (progress.tried.length > 0 ? null : issue.agent);
      return { ...backToWork(command.reset ? inCleanWorktree(next) : next), agent, deadline, paused: false };
    }
  }
}
