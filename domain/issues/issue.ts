import type { Role } from '../agents/agent.js';

export const statuses = ['open', 'in_progress', 'blocked', 'done', 'escalated', 'finalized', 'canceled'] as const;
export type Status = (typeof statuses)[number];

export const issueTypes = ['task', 'bug', 'feature', 'chore', 'research', 'epic'] as const;
export type IssueType = (typeof issueTypes)[number];

export const priorityNames = ['critical', 'high', 'medium', 'low'] as const;
export const CRITICAL = 0;

/** Where an issue that has started stands. */
export type Stage =
  | 'work'
  /** Its agent's question is with the queen. */
  | 'question'
  /** A person queued its worktree as it stands. */
  | 'seal'
  | 'critique'
  /** Finished, and not yet known to need a review. */
  | 'gate'
  | 'merge'
  | 'mend'
  /** From these three only a person moves it on. */
  | 'answer'
  | 'review'
  | 'escalated';

export const statusAt: Record<Stage, Status> = {
  work: 'in_progress',
  question: 'blocked',
  answer: 'blocked',
  seal: 'in_progress',
  critique: 'in_progress',
  gate: 'done',
  review: 'done',
  merge: 'done',
  mend: 'done',
  escalated: 'escalated',
};

/** An attempt's changes as one commit on `base`. */
export interface Work {
  commit: string;
  base: string;
}

export type Cause = 'agent' | 'timeout' | 'no_change' | 'check' | 'hook' | 'directive' | 'critic' | 'refinery';

/** Long texts stay in the ledger: `evidence` is the id of the event that holds the output or the full reasons. */
export interface Failure {
  cause: Cause;
  reason: string;
  evidence?: number;
}

/** Why the refinery sent work back. */
export interface LandingProblem {
  kind: 'conflict' | 'red' | 'forbidden';
  reason: string;
  evidence?: number;
}

/** All that a new run of the issue's workflow needs to go on where the last one stopped. */
export interface Progress {
  attempt: number;
  /** The attempt with which the present worktree began. */
  generation: number;
  /** The candidate whose worktree won. */
  candidate?: number;
  agent?: string;
  /** The machine that holds the worktree, if it is not the home machine. */
  host?: string;
  /** When this ladder began. Spend counts from here. */
  since: number;
  /** When each attempt of this ladder failed. */
  failures: number[];
  tried: string[];
  /** A specialist handed the issue to the queen. */
  handedUp?: boolean;
  routed?: boolean;
  /** Questions that the queen has answered in this attempt. */
  answers?: number;
  work?: Work;
  wantsReview?: boolean;
  /** The commit that a person approved. */
  approved?: string;
  snag?: LandingProblem;
  mends?: { conflict: number; red: number };
}

export interface Issue {
  id: string;
  title: string;
  description: string;
  status: Status;
  priority: number;
  type: IssueType;
  role: Role;
  parent: string | null;
  tags: string[];
  domain: string[];
  /** The agent and model that a person asked for. */
  agent: string | null;
  model: string | null;
  deadline: number | null;
  candidates: number;
  complexity: number | null;
  paused: boolean;
  commit: string | null;
  summary: string | null;
  /** The workflow execution that has claimed it. */
  owner: string | null;
  stage: Stage | null;
  /** Why it stands at its stage: the question, or the reason for the review or the escalation. */
  reason: string | null;
  progress: Progress;
  /** Goes up whenever anyone but its workflow moves it. The workflow's writes for an older epoch are refused. */
  epoch: number;
  /** Goes up with each write of its workflow, so that a repeated write is applied once. */
  step: number;
  created_at: number;
  updated_at: number;
}

/** A workflow's right to write to its issue. */
export type Claim = Pick<Issue, 'id' | 'epoch'>;

export function hasEnded(status: Status): boolean {
  return status === 'finalized' || status === 'canceled';
}

export function worktreeName(issue: string, { generation, candidate }: Pick<Progress, 'generation' | 'candidate'>) {
  return `${issue}-${generation}${candidate ? `c${candidate}` : ''}`;
}
