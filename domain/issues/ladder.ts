import type { Cause, LandingProblem, Progress } from './issue.js';

export interface Ladder {
  retries: number;
  switches: number;
  /** This many failures within the window escalate at once. 0 turns the rule off. */
  anomalyFailures: number;
  anomalyWindowMs: number;
}

export type Step = 'retry' | 'switch' | 'escalate';

/** `failures` are the times at which the attempts of this ladder failed, oldest first. */
export function nextStep(failures: number[], ladder: Ladder): Step {
  if (isAnomaly(failures, ladder)) return 'escalate';
  if (failures.length <= ladder.retries) return 'retry';
  return failures.length <= ladder.retries + ladder.switches ? 'switch' : 'escalate';
}

export function isAnomaly(failures: number[], { anomalyFailures, anomalyWindowMs }: Ladder): boolean {
  if (anomalyFailures === 0 || anomalyWindowMs === 0 || failures.length < anomalyFailures) return false;
  return failures.at(-1)! - failures.at(-anomalyFailures)! <= anomalyWindowMs;
}

export function whyEscalated(failures: number[], ladder: Ladder): string {
  const why = isAnomaly(failures, ladder) ? 'in quick succession (the anomaly rule)' : 'and the ladder is used up';
  return `It failed ${failures.length === 1 ? 'once' : `${failures.length} times`} ${why}.`;
}

/** A person's decision starts a new ladder, anomaly window and allowance. */
export function afresh(progress: Progress, now: number): Progress {
  return { ...progress, since: now, failures: [], handedUp: false };
}

export function firstAttempt(now: number): Progress {
  return { attempt: 1, generation: 1, since: now, failures: [], tried: [] };
}

/** The next attempt, by the same agent in the same worktree. */
export function retried(progress: Progress): Progress {
  const { answers, work, concerns, approved, problem, mends, ...kept } = progress;
  return { ...kept, attempt: progress.attempt + 1 };
}

export function inCleanWorktree(progress: Progress): Progress {
  const { candidate, host, wantsReview, ...kept } = progress;
  return { ...kept, generation: progress.attempt };
}

/** The next attempt, by an agent not yet tried, in a clean worktree. */
export function switched(progress: Progress): Progress {
  const { agent, ...next } = inCleanWorktree(retried(progress));
  return { ...next, tried: agent ? [...new Set([...progress.tried, agent])] : progress.tried };
}

/** For each attempt. */
const MENDS: Record<LandingProblem['kind'], number> = { conflict: 3, red: 1, forbidden: 0 };

export function hasMendLeft({ mends, problem }: Progress): boolean {
  return problem !== undefined && (mends?.[problem.kind] ?? 0) < MENDS[problem.kind];
}

export function withMend({ mends, problem }: Progress): Pick<Progress, 'mends'> {
  return { mends: { ...mends, [problem!.kind]: (mends?.[problem!.kind] ?? 0) + 1 } };
}

const MOST_CRASHES_IN_A_ROW = 5;
/** Progress is any changed file, which a program can make every time before it dies. */
const MOST_CRASHES = 15;

/** Why to give up on an agent program, if it is time. `crashes` tells of each, oldest first, whether it made progress. */
export function crashLoop(crashes: boolean[]): string | undefined {
  const inARow = crashes.length - Math.max(0, crashes.lastIndexOf(true));
  if (inARow >= MOST_CRASHES_IN_A_ROW) return `Its agent crashed ${inARow} times in a row without progress.`;
  return crashes.length >= MOST_CRASHES ? `Its agent crashed ${crashes.length} times.` : undefined;
}

export interface JudgedAttempt {
  landed: boolean;
  cause: Cause | null;
  judged_at: number;
  /** No earlier attempt of its issue has failed. */
  is_first: boolean;
}

const FRESH_FAILURES = 3;

/**
 * `recent` are the latest judged attempts, newest first. The retries of a few hopeless issues say nothing of the hive,
 * so the row of failures must hold fresh work. `queuedAt` is when an agent last finished work: however slow the tests
 * are, that answers every earlier failure but those of the tests themselves.
 */
export function isEmergency(recent: JudgedAttempt[], queuedAt: number, threshold: number): boolean {
  const end = recent.findIndex(({ landed }) => landed);
  const row = end === -1 ? recent : recent.slice(0, end);
  const fresh = row.filter(
    ({ is_first, cause, judged_at }) => is_first && (cause === 'refinery' || judged_at > queuedAt),
  );
  return threshold > 0 && row.length >= threshold && fresh.length >= FRESH_FAILURES;
}
