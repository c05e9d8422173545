// All that a host says to its home, and what it hears back.
import type { Offer } from '../../domain/agents/hosts.js';
import type { Caller, Conclusion, Home, News } from '../agents/home.js';

/** `issues` are those of which it holds a worktree. */
export type Greeting = Offer & { issues: string[] };

export interface Welcome {
  /** False if another machine has its name. */
  accepted: boolean;
  /** After this much silence, the home gives it up. */
  patienceMs: number;
  finalized: { issue: string; host?: string; landed?: { name: string; commit: string } }[];
}

export type HostCall =
  | { kind: 'greet'; greeting: Greeting }
  | { kind: 'begin'; caller: Caller }
  | { kind: 'checkIn'; caller: Caller; news: News }
  | { kind: 'readAttachment'; sha256: string; position: number }
  | { kind: 'end'; caller: Caller; conclusion: Conclusion };

export type HostAnswers = { greet: Welcome } & { [Name in keyof Home]: Awaited<ReturnType<Home[Name]>> };

/** What a home tells a machine that looks for it. */
export interface Introduction {
  project: string;
  path: string;
  version: string;
  target: string;
  /** The target's commit on `push_remote`. Without one, no host can work for it. */
  tip?: string;
}
