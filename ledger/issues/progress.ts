// An issue's workflow writes through these two. Both are safe to repeat, and both lose to a person's command.
import { HIVE, PERSON } from '../../domain/agents/team.js';
import type { Config } from '../../domain/config.js';
import { hasEnded, type Claim, type Failure, type Issue } from '../../domain/issues/issue.js';
import { isEmergency } from '../../domain/issues/ladder.js';
import type { Advance, Reason } from '../../domain/issues/snapshot.js';
import { at } from '../../domain/issues/steering.js';
import { workflowId } from '../../domain/names.js';
import { sendMessage } from '../agents/messages.js';
import { abandonRuns } from '../agents/runs.js';
import { evidenceText, listEvents, record } from '../events.js';
import { enqueue } from '../landing/queue.js';
import type { Ledger } from '../ledger.js';
import { wake } from '../outbox.js';
import { getProject, setMode } from '../projects.js';
import { changeAttempt, interruptAttempt, recentOutcomes } from './attempts.js';
import { openBlockers } from './dependencies.js';
import { finalizeIssue } from './endings.js';
import { changeIssue, claimed, getIssue } from './issues.js';

/**
 * The issue, if `owner` is to go on with it: nobody else has it, and if it is open it is still ready. The owner claims
 * again whenever the issue was moved by someone else, and so learns where it stands.
 */
export function claimIssue(ledger: Ledger, id: string, owner: string, admittedAt = Date.now()): Issue | undefined {
  return ledger.transaction(() => {
    const issue = getIssue(ledger, id);
    if (hasEnded(issue.status) || issue.type === 'epic' || (issue.owner ?? owner) !== owner) return undefined;
    if (issue.status === 'open' && (openBlockers(ledger, issue).length > 0 || (issue.paused && issue.stage === null))) {
      changeIssue(ledger, issue, { owner: null, stage: null });
      wake(ledger, 'dispatch');
      return undefined;
    }
    abandonRuns(ledger, workflowId(ledger.project, 'issue', id));
    if (issue.stage === null) record(ledger, 'claimed', { waited_ms: Date.now() - admittedAt }, { issue: id });
    // At the refinery the epoch is the ticket's, and the workflow has nothing to write.
    const epoch = issue.stage === 'merge' ? issue.epoch : issue.epoch + 1;
    return changeIssue(ledger, issue, { owner, epoch, stage: issue.stage ?? 'work' });
  });
}

/** The last write of the workflow of an issue that has ended. */
export function releaseIssue(ledger: Ledger, id: string): void {
  ledger.update('issues', { id }, { owner: null });
}

/** `step` is the last that the workflow saw. Gives the issue as it then stands, unless the claim is void. */
export function advanceIssue(ledger: Ledger, config: Config, claim: Claim & { step: number }, advance: Advance) {
  return ledger.transaction((): Issue | undefined => {
    const before = claimed(ledger, claim);
    if (before?.step !== claim.step) return before;
    const { stage, progress, because } = advance;
    const moved = changeIssue(ledger, before, { ...at(stage), progress, step: before.step + 1 });
    const after = changeIssue(ledger, moved, note(ledger, config, before, moved, because));

    if (stage === 'merge' && progress.work) enqueue(ledger, after, progress.work.commit);
    if (stage === 'merge' && !progress.work) finalizeIssue(ledger, after, null);
    if (['merge', 'review', 'answer', 'escalated'].includes(stage)) wake(ledger, 'dispatch');
    return claimed(ledger, claim);
  });
}

/** Records why the issue moved, and gives what else changes with that. */
function note(ledger: Ledger, config: Config, before: Issue, after: Issue, because: Reason): Partial<Issue> {
  const about = { issue: after.id, agent: after.progress.agent };
  const words = 'evidence' in because ? evidenceText(ledger, because.evidence) : '';
  switch (because.kind) {
    case 'routed':
      record(ledger, 'routed', { domain: because.domain }, about);
      return { domain: because.domain };
    case 'worked':
      if (because.winner) record(ledger, 'candidate_chosen', because.winner, about);
      changeAttempt(ledger, after, { outcome: 'success', summary: words, agent: about.agent });
      return { summary: words };
    case 'asked':
      if (after.stage === 'answer') record(ledger, 'blocked', { reason: words || (before.reason ?? '') }, about);
      return { reason: words || before.reason };
    case 'handed_up':
      interruptAttempt(ledger, before, words);
      return {};
    case 'held':
      record(ledger, 'review', { reason: because.reason }, about);
      return { reason: because.reason };
    case 'failed':
      noteFailure(ledger, config, before, because.failure);
      record(ledger, because.step === 'retry' ? 'retry' : 'agent_switch', { attempt: after.progress.attempt }, about);
      return { status: 'open' };
    case 'escalated':
      if (because.failure) noteFailure(ledger, config, before, because.failure);
      noteEscalation(ledger, after, because.reason);
      return { reason: because.reason };
    case 'moved':
      return {};
  }
}

function noteFailure(ledger: Ledger, { settings }: Config, issue: Issue, { cause, reason, evidence }: Failure): void {
  const { attempt, agent } = issue.progress;
  changeAttempt(ledger, issue, { outcome: 'failure', cause, summary: reason, evidence, judged_at: Date.now() });
  record(ledger, 'attempt_failed', { attempt, cause, reason }, { issue: issue.id, agent });

  const { mode, mode_since } = getProject(ledger);
  // Work that is held for review ends a row of failures as a landing does.
  const since = Math.max(mode_since, listEvents(ledger, { type: 'review', last: 1 })[0]?.at ?? 0);
  const recent = recentOutcomes(ledger, 1000, since).map(({ issue, landed }) => ({ issue, failed: !landed }));
  if (mode === 'emergency' || !isEmergency(recent, settings.emergency_failure_threshold)) return;
  const why = `${settings.emergency_failure_threshold} or more attempts in a row failed, over three or more issues`;
  setMode(ledger, 'emergency', why);
  record(ledger, 'emergency', { reason: `${why}. The last: ${reason}` });
}

export function noteEscalation(ledger: Ledger, issue: Issue, reason: string): void {
  interruptAttempt(ledger, issue, reason);
  abandonRuns(ledger, workflowId(ledger.project, 'issue', issue.id));
  record(ledger, 'escalated', { reason }, { issue: issue.id });
  sendMessage(ledger, issue, { from: HIVE, to: PERSON, type: 'escalate', result: reason });
}
