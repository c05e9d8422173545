import { duration, whole } from '../../domain/fields.js';
import { isoTime } from '../../domain/time.js';
import type { Run } from '../../ledger/agents/runs.js';
import { runsSince, testsSince } from '../../ledger/agents/timeline.js';
import { getIssue } from '../../ledger/issues/issues.js';
import { capability } from '../capability.js';

/** In one word: the agent's own status where it gave one. */
function endingOf(run: Run): string {
  const { outcome } = run;
  if (!outcome) return run.state === 'running' ? 'running' : 'interrupted';
  return outcome.kind === 'answered' && 'status' in outcome.answer ? outcome.answer.status : outcome.kind;
}

/** Agents' runs and the refinery's test runs, oldest first: the latest `limit` of each, no further back than `last`. */
export const timeline = capability(
  { last: duration.optional(), limit: whole(1, 5000).default(500) },
  ({ ledger }, { last, limit }) => {
    const window = { since: last ? Date.now() - last : 0, limit };
    const [runs, tests] = [runsSince(ledger, window), testsSince(ledger, window)];
    return {
      runs: runs.map((run) => {
        const { id, agent, issue, title, task, state, started_at, ended_at } = run;
        // The ledger does not know when a suspended run stopped.
        const end = state === 'queued' ? started_at : ended_at;
        const times = { started_at: isoTime(started_at), ended_at: isoTime(end) };
        return { id, agent, issue, title, task: task.kind, ending: endingOf(run), ...times };
      }),
      batches: tests.map(({ id, at, data: { duration_ms, issues, ...verdict } }) => {
        const stacked = issues.map((id) => ({ id, title: getIssue(ledger, id).title }));
        return { id, ...verdict, issues: stacked, started_at: isoTime(at - duration_ms), ended_at: isoTime(at) };
      }),
      truncated: Math.max(runs.length, tests.length) === limit,
    };
  },
);
