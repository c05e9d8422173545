import { statSync } from 'node:fs';
import { InputError } from '../../domain/errors.js';
import { duration, whole } from '../../domain/fields.js';
import { memberName } from '../../domain/swarms/swarm.js';
import { isoTime } from '../../domain/time.js';
import type { Run } from '../../ledger/agents/runs.js';
import { runsSince, testsSince } from '../../ledger/agents/timeline.js';
import { getEvent } from '../../ledger/events.js';
import { getIssue } from '../../ledger/issues/issues.js';
import { runLog } from '../../system/project.js';
import { capability } from '../capability.js';
import { runsAtWork } from './at-work.js';

/** In one word: the agent's own status where it gave one. */
function endingOf({ outcome }: Run): string {
  if (!outcome) return 'interrupted';
  return outcome.kind === 'answered' && 'status' in outcome.answer ? outcome.answer.status : outcome.kind;
}

/** Agents' runs and the refinery's test runs, oldest first: the latest `limit` of each, no further back than `last`. */
export const timeline = capability(
  { last: duration.optional(), limit: whole(1, 5000).default(500) },
  (hive, { last, limit }) => {
    const { ledger, location } = hive;
    const atWork = new Set(runsAtWork(hive).map(({ id }) => id));
    const window = { since: last ? Date.now() - last : 0, limit };
    const [runs, tests] = [runsSince(ledger, window), testsSince(ledger, window)];
    return {
      runs: runs.map((run) => {
        const { id, agent, issue, title, task, started_at, ended_at } = run;
        // The ledger does not know when a run stopped with its worker, but its output does.
        const lastOutput = () => statSync(runLog(location, id), { throwIfNoEntry: false })?.mtimeMs ?? 0;
        const end = atWork.has(id) ? null : (ended_at ?? Math.max(started_at, lastOutput()));
        const turn = 'swarm' in task ? { swarm: task.swarm, member: memberName(task.index), round: task.round } : null;
        const ending = atWork.has(id) ? 'running' : endingOf(run);
        const times = { started_at: isoTime(started_at), ended_at: isoTime(end) };
        return { id, agent, issue, title, turn, task: task.kind, ending, ...times };
      }),
      batches: tests.map(({ id, at, data: { duration_ms, issues, ...verdict } }) => {
        const stacked = issues.map((id) => ({ id, title: getIssue(ledger, id).title }));
        return { id, ...verdict, issues: stacked, started_at: isoTime(at - duration_ms), ended_at: isoTime(at) };
      }),
      truncated: Math.max(runs.length, tests.length) === limit,
    };
  },
);

/** What the tests printed, for one of the timeline's `batches` that failed. */
export const readBatchOutput = capability({ batch: whole(1) }, ({ ledger }, { batch }) => {
  const event = getEvent(ledger, batch);
  if (event?.type !== 'tested')
    throw new InputError(`There is no batch ${batch}. \`hive logs --type tested --json\` has them.`);
  return { output: event.detail };
});
