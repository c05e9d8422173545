import { allHandlersFinished, CancellationScope, condition, isCancellation } from '@temporalio/workflow';
import type { Finished } from '../../domain/agents/runs.js';
import type { Failure, Progress } from '../../domain/issues/issue.js';
import { isAnomaly, nextStep, retried, switched, withMend } from '../../domain/issues/ladder.js';
import type { Subject } from '../../domain/names.js';
import { local, longRunning } from '../activities.js';
import { continueIfLong } from '../wake-signal.js';
import { raceCandidates } from './candidates.js';
import { IssueRun } from './issue-run.js';

/** What ends an attempt early. A stage that gives none has moved the issue on. */
type Setback = ({ kind: 'failed' } & Failure) | { kind: 'halted'; reason: string };

/** After this many of the queen's answers in one attempt, the next question goes to a person. */
const MOST_ANSWERS = 3;
const CRITIC_TRIES = 2;

/**
 * One issue, from its claim to its landing. Whenever a person or the refinery moves the issue, the workflow drops what
 * it was doing, claims again and goes on from where the ledger says it stands. So does a new one after a lost history.
 */
export async function issue({ project, id, admittedAt }: Subject & { admittedAt?: number }): Promise<void> {
  const run = new IssueRun(project, id);
  try {
    while (await run.claimIssue(admittedAt)) {
      if ((await run.untilOverruled(() => pursue(run))) === 'overdue') await local.missDeadline(run.claim);
      await continueIfLong({ project, id });
    }
  } catch (error) {
    if (isCancellation(error))
      await CancellationScope.nonCancellable(() => local.obeySignal(id, 'cancel', 'Its workflow was canceled.'));
    throw error;
  } finally {
    await CancellationScope.nonCancellable(async () => {
      await run.release();
      await condition(allHandlersFinished);
    });
  }
}

/** Goes on until the issue waits for a person or for the refinery. */
async function pursue(run: IssueRun): Promise<void> {
  const stages = { work, question, seal, critique, gate, mend };
  while (!run.issue.paused && run.stage in stages) {
    const setback = await stages[run.stage as keyof typeof stages](run);
    if (setback?.kind === 'failed') await climbLadder(run, setback);
    if (setback?.kind === 'halted') await run.moveTo('escalated', { kind: 'escalated', reason: setback.reason });
  }
}

/** Retry twice, switch agent twice, escalate. */
async function climbLadder(run: IssueRun, { cause, reason, evidence }: Failure): Promise<void> {
  const { ladder } = run.issue.policy;
  const failure = { cause, reason, evidence };
  const failures = [...run.progress.failures, Date.now()];
  const progress = { ...run.progress, failures };
  const step = nextStep(failures, ladder);
  if (step !== 'escalate') {
    return run.moveTo(
      'work',
      { kind: 'failed', failure, step },
      step === 'retry' ? retried(progress) : switched(progress),
    );
  }
  const why = isAnomaly(failures, ladder) ? 'in quick succession (the anomaly rule)' : 'and the ladder is used up';
  const times = failures.length === 1 ? 'once' : `${failures.length} times`;
  return run.moveTo(
    'escalated',
    { kind: 'escalated', failure, reason: `It failed ${times} ${why}. Last: ${reason}` },
    progress,
  );
}

async function work(run: IssueRun): Promise<Setback | undefined> {
  if (run.issue.policy.router && !run.progress.routed) return route(run);
  const { attempt, agent: prefer, tried: avoid, candidate } = run.progress;
  const isRace = run.issue.candidates > 1 && candidate === undefined;
  const { outcome, winner } = isRace
    ? await raceCandidates(run)
    : { outcome: await run.ask({ task: { kind: 'work', attempt, worktree: run.worktree }, prefer, avoid }) };
  if (outcome.kind !== 'answered') return outcome;

  const { answer, evidence, summary, agent, host } = outcome;
  const progress = { ...run.progress, agent, host, candidate: winner?.candidate ?? candidate };
  const hasQueenAbove = run.issue.policy.queens.length > 0 && !run.issue.policy.queens.includes(agent!);
  switch (answer.status) {
    case 'success': {
      const done = { ...progress, work: outcome.work, wantsReview: answer.requires_approval };
      const next = run.issue.policy.critic ? 'critique' : whyReview(run, done) ? 'gate' : 'merge';
      return run.moveTo(next, { kind: 'worked', evidence, winner }, done);
    }
    case 'blocked':
      return run.moveTo(
        hasQueenAbove && (progress.answers ?? 0) < MOST_ANSWERS ? 'question' : 'answer',
        { kind: 'asked', evidence },
        progress,
      );
    case 'escalate':
      if (!hasQueenAbove) return { kind: 'halted', reason: `${agent} handed it up: ${summary}` };
      return run.moveTo('work', { kind: 'handed_up', evidence }, { ...retried(progress), handedUp: true });
  }
}

/** If the router gives no answer, the issue has no domain and any worker may take it. */
async function route(run: IssueRun): Promise<undefined> {
  const outcome = await run.ask({ task: { kind: 'route' } });
  const domain = outcome.kind === 'answered' ? outcome.answer.domain : [];
  return run.moveTo('work', { kind: 'routed', domain }, { ...run.progress, routed: true });
}

async function question(run: IssueRun): Promise<undefined> {
  const outcome = await run.ask({ task: { kind: 'answer' } });
  if (outcome.kind !== 'answered' || !outcome.answer.answered) return run.moveTo('answer', { kind: 'asked' });
  return run.moveTo('work', { kind: 'moved' }, { ...run.progress, answers: (run.progress.answers ?? 0) + 1 });
}

/** A person has queued the worktree as it stands, which is also their approval. */
async function seal(run: IssueRun): Promise<Setback | undefined> {
  const committed = await longRunning({ summary: 'commit the worktree as it stands' }).sealWorktree(run.id);
  if ('problem' in committed) return { kind: 'halted', reason: `Its worktree cannot be merged. ${committed.problem}` };
  return run.moveTo(
    'gate',
    { kind: 'moved' },
    { ...run.progress, work: committed.work, approved: committed.work.commit, mends: undefined },
  );
}

/** A critic that gives no valid answer is no pass, and no fault of the author's either: a person looks instead. */
async function critique(run: IssueRun): Promise<Setback | undefined> {
  const { work, agent } = run.progress;
  let outcome: Finished<{ status: 'pass' | 'fail' }>;
  let tries = 0;
  do outcome = await run.ask({ task: { kind: 'critique', work }, avoid: agent ? [agent] : [] });
  while (outcome.kind === 'failed' && ++tries < CRITIC_TRIES);

  if (outcome.kind !== 'answered')
    return run.moveTo('review', { kind: 'held', reason: `The critic gave no verdict. ${outcome.reason}` });
  if (outcome.answer.status === 'pass') return run.moveTo('gate');
  return {
    kind: 'failed',
    cause: 'critic',
    reason: `The critic failed it: ${outcome.summary}`,
    evidence: outcome.evidence,
  };
}

function whyReview(run: IssueRun, { work, approved, wantsReview }: Progress): string | undefined {
  if (approved === (work?.commit ?? 'report')) return undefined;
  return wantsReview ? 'its agent asked for approval' : work && run.issue.policy.reviewAll;
}

function gate(run: IssueRun): Promise<undefined> {
  const why = whyReview(run, run.progress);
  if (!why) return run.moveTo('merge');
  return run.moveTo('review', { kind: 'held', reason: `It needs a review, because ${why}.` });
}

/** The refinery sent the work back. Its agent may mend it, and then the refinery tests it again. */
async function mend(run: IssueRun): Promise<Setback | undefined> {
  const snag = run.progress.snag!;
  const rejection = (more = ''): Setback => {
    const cause = snag.kind === 'forbidden' ? 'directive' : 'refinery';
    return { kind: 'failed', cause, reason: `${snag.reason} ${more}`.trim(), evidence: snag.evidence };
  };
  const progress = withMend(run.progress, snag);
  if (!progress) return rejection();

  const outcome = await run.ask({ task: { kind: 'mend', worktree: run.worktree, snag } });
  if (outcome.kind === 'halted') return outcome;
  if (outcome.kind === 'failed') return rejection(`It could not be mended: ${outcome.reason}`);
  if (outcome.answer.status === 'rejected') return rejection(`The refinery rejected it: ${outcome.summary}`);
  if (outcome.answer.status === 'needs_human')
    return { kind: 'halted', reason: `${snag.reason} The refinery needs a person: ${outcome.summary}` };
  return run.moveTo(
    'gate',
    { kind: 'moved' },
    { ...progress, work: outcome.work, host: outcome.host, snag: undefined },
  );
}
