// What went wrong for an issue's finished work on its way to the target.
import { hasEnded, type Issue } from '../../domain/issues/issue.js';
import { isoTime } from '../../domain/time.js';
import { runsOf } from '../../ledger/agents/runs.js';
import { redTestsOf } from '../../ledger/agents/timeline.js';
import { listEvents } from '../../ledger/events.js';
import type { Ledger } from '../../ledger/ledger.js';

/** Oldest first. `issues` are all that were in the commit, of which any may be to blame. */
export function redRunsOf(ledger: Ledger, { id, status, updated_at }: Issue) {
  const [queued] = listEvents(ledger, { issue: id, type: 'queued' });
  const until = hasEnded(status) ? updated_at : Date.now();
  return (queued ? redTestsOf(ledger, id, { after: queued.id, until }) : []).map(({ at, data, detail }) => {
    return { at: isoTime(at), commit: data.commit, issues: data.issues, output: detail };
  });
}

/** Oldest first. Only a mend that answered `merged`, and passed hive's checks, has a diff. */
export function mendsOf(ledger: Ledger, { id }: Issue) {
  const runs = runsOf(ledger, id).filter(({ task, outcome }) => task.kind === 'mend' && outcome?.kind !== 'deferred');
  if (runs.length === 0) return [];
  const problems = listEvents(ledger, { issue: id, type: 'sent_back' });
  const mended = listEvents(ledger, { issue: id, type: 'mended' });
  return runs.map(({ agent, created_at, outcome }) => {
    const problem = problems.findLast(({ at }) => at <= created_at)?.data;
    const answered = outcome?.kind === 'answered' ? outcome : undefined;
    const commit = answered?.work?.commit ?? null;
    const kept = mended.find(({ at, data }) => data.commit === commit && at >= created_at);
    return {
      at: isoTime(created_at),
      agent,
      problem: problem?.kind ?? null,
      reason: problem?.reason ?? null,
      outcome: answered && 'status' in answered.answer ? answered.answer.status : (outcome?.kind ?? 'running'),
      summary: answered?.summary ?? (outcome && 'reason' in outcome ? outcome.reason : null),
      commit,
      diff: kept?.detail ?? null,
      diff_truncated: kept?.data.truncated ?? false,
    };
  });
}
