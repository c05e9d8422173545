// Random lives of an issue: any events, in any order, whether or not they make sense at that point.
import fc from 'fast-check';
import { firstAttempt } from '../../domain/issues/ladder.js';
import { transition } from '../../domain/issues/transition.js';

export const filed = {
  ...{ id: 'h-1', title: 'An issue', type: 'task', status: 'open', stage: null, priority: 2, paused: false },
  ...{
    owner: null,
    agent: null,
    reason: null,
    commit: null,
    deadline: 40,
    epoch: 0,
    step: 0,
    progress: firstAttempt(0),
  },
  ...{ base: null, files: [], blockers: [], children: { ended: 0, unfinished: 0 } },
};

const event = (by, kind, fields = {}) => fc.record({ by: fc.constant(by), kind: fc.constant(kind), ...fields });
const [reason, agent] = [fc.constant('A reason.'), fc.constantFrom('a', 'b', 'queen')];
const work = fc.record({ commit: fc.constantFrom('c1', 'c2'), base: fc.constant('base') });
const concerns = fc.option(reason, { nil: undefined, freq: 2 });
const author = fc.record({ agent });
const policy = fc.record({
  ladder: fc.constant({ retries: 1, switches: 1, anomalyFailures: 0, anomalyWindowMs: 0 }),
  hasCritic: fc.boolean(),
  queens: fc.subarray(['queen']),
  reviewAll: fc.option(reason, { nil: undefined, freq: 2 }),
});
const result = (kind, fields) => event('workflow', kind, { ...fields, policy, words: reason });
const problem = fc.record({ kind: fc.constantFrom('conflict', 'red', 'forbidden'), reason });
const often = (...arbitraries) => arbitraries.map((arbitrary) => ({ arbitrary, weight: 8 }));
const seldom = (...arbitraries) => arbitraries.map((arbitrary) => ({ arbitrary, weight: 1 }));

const events = fc.oneof(
  ...often(
    event('hive', 'claim', { owner: fc.constantFrom('first', 'second'), admittedAt: fc.constant(0) }),
    event('hive', 'assigned', { agent }),
    result('worked', {
      author,
      concerns,
      work: fc.option(work, { nil: undefined, freq: 20 }),
      wantsReview: fc.boolean(),
    }),
    result('failed', { cause: fc.constant('agent'), reason }),
    result('mended', { work, concerns }),
    result('committed', { work }),
    ...['critic_passed', 'gate_reached', 'not_mended', 'answered', 'unanswered'].map((kind) => result(kind)),
    event('refinery', 'sent_back', { problem }),
    ...['approve', 'retry', 'tell'].map((kind) => event('person', kind)),
  ),
  ...seldom(
    ...['asked', 'handed_up'].map((kind) => result(kind, { author })),
    result('halted', { reason }),
    result('revert_made', { work }),
    result('revert_conflicts', { files: fc.constant(['a.js']) }),
    event('hive', 'reverted', { revertedBy: fc.option(fc.constant('h-2'), { nil: undefined }) }),
    event('person', 'resume', { text: reason }),
    event('person', 'tell', { text: reason, isLate: fc.boolean() }),
    result('routed', { domain: fc.constant(['web']) }),
    event('refinery', 'landed', { commit: fc.constant('landed') }),
    event('refinery', 'needs_review', { reason }),
    ...['deadline_passed', 'released'].map((kind) => event('hive', kind)),
    event('hive', 'workflow_gone', { ending: fc.option(reason, { nil: undefined }) }),
    ...['pause', 'resume', 'reject', 'merge', 'escalate', 'switch-agent', 'cancel', 'reopen', 'take'].map((kind) =>
      event('person', kind),
    ),
  ),
);

function live(steps) {
  let before = filed;
  return steps.map(([event, isLanding], now) => {
    const entry =
      before.stage === 'merge' ? { landing: before.entry?.landing ?? (isLanding ? 'top' : null) } : undefined;
    const issue = { ...before, entry };
    const move = transition(structuredClone(issue), event, now);
    before = { ...issue, ...move.changes };
    return { before: issue, event, move, after: before };
  });
}

const anyLife = fc
  .array(
    fc.tuple(
      events,
      fc.nat(15).map((n) => n === 0),
    ),
    { minLength: 60, maxLength: 120 },
  )
  .map(live);

/** Each step has the issue `before` and `after` the `event`, and the `move` or refusal. They take seconds to make. */
export const allLives = fc.sample(anyLife, { seed: 1, numRuns: 300 });
export const lives = fc.constantFrom(...allLives);
