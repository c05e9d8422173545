// The ways of landing, one for each value of `LandingName`. The issue's workflow knows none of their details.
import type { LandingResult } from '../../domain/issues/moves.js';
import type { LandingName } from '../../domain/issues/snapshot.js';
import type { IssueRun } from '../issues/issue-run.js';

/**
 * Takes an issue's finished work, and answers that it has landed, is sent back, or needs a person. A way may also have
 * another workflow give that answer to `transition` directly, which ends the wait as a person's command does.
 */
export type WayOfLanding = (run: IssueRun) => Promise<LandingResult | { kind: 'halted'; reason: string }>;

/**
 * The issue is in the merge queue from the moment that it reaches this stage. The workflow `refinery` answers, since a
 * whole train lands in one transaction.
 */
const mergeTrain: WayOfLanding = (run) => run.waitUntilMoved();

export const waysOfLanding: Record<LandingName, WayOfLanding> = { merge: mergeTrain };
