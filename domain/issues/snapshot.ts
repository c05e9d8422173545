// What passes between an issue's workflow and the ledger.
import type { Failure, Issue, Progress, Stage } from './issue.js';
import type { Ladder, Step } from './ladder.js';

/** An issue as its workflow sees it, with the settings that bear on the workflow's decisions. */
export interface Snapshot extends Pick<
  Issue,
  'id' | 'epoch' | 'step' | 'status' | 'title' | 'priority' | 'paused' | 'deadline' | 'candidates'
> {
  stage: Stage;
  reason: string | null;
  progress: Progress;
  policy: {
    ladder: Ladder;
    /** Whether the team names a router or a critic, and this issue has need of it. */
    router: boolean;
    critic: boolean;
    /** The queens that the team names. */
    queens: string[];
    searchable: boolean;
    /** Why all work is held for review, if it is. */
    reviewAll?: string;
  };
}

/** The candidate that was chosen. */
export interface Winner {
  candidate: number;
  of: number;
  reason: string;
}

/** Why a workflow moves its issue on. `evidence` is the event that holds an agent's words in full. */
export type Reason =
  | { kind: 'routed'; domain: string[] }
  | { kind: 'worked'; evidence?: number; winner?: Winner }
  | { kind: 'asked'; evidence?: number }
  | { kind: 'handed_up'; evidence?: number }
  | { kind: 'held'; reason: string }
  | { kind: 'failed'; failure: Failure; step: Exclude<Step, 'escalate'> }
  | { kind: 'escalated'; reason: string; failure?: Failure }
  | { kind: 'moved' };

export interface Advance {
  stage: Stage;
  progress: Progress;
  because: Reason;
}
