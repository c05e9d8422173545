import type { LandingProblem, Progress } from './issue.js';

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

export function firstAttempt(now: number): Progress {
  return { attempt: 1, generation: 1, since: now, failures: [], tried: [] };
}

/** The next attempt, by the same agent in the same worktree. */
export function retried(progress: Progress): Progress {
  const { answers, work, wantsReview, approved, snag, mends, ...kept } = progress;
  return { ...kept, attempt: progress.attempt + 1 };
}

export function inCleanWorktree(progress: Progress): Progress {
  const { candidate, host, ...kept } = progress;
  return { ...kept, generation: progress.attempt };
}

/** The next attempt, by an agent not yet tried, in a clean worktree. */
export function switched(progress: Progress): Progress {
  const { agent, ...next } = inCleanWorktree(retried(progress));
  return { ...next, tried: agent ? [...new Set([...progress.tried, agent])] : progress.tried };
}

const MENDS = { conflict: 3, red: 1 };

/** The progress with one more mend counted, if the attempt has one left for this snag. */
export function withMend(progress: Progress, { kind }: LandingProblem): Progress | undefined {
  const used = progress.mends ?? { conflict: 0, red: 0 };
  if (kind === 'forbidden' || used[kind] >= MENDS[kind]) return undefined;
  return { ...progress, mends: { ...used, [kind]: used[kind] + 1 } };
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

/** `recent` are the latest judged attempts, newest first. */
export function isEmergency(recent: { issue: string; failed: boolean }[], threshold: number): boolean {
  const end = recent.findIndex(({ failed }) => !failed);
  const streak = end === -1 ? recent : recent.slice(0, end);
  return threshold > 0 && streak.length >= threshold && new Set(streak.map(({ issue }) => issue)).size >= 3;
}
