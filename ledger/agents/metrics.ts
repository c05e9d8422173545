import * as z from 'zod';
import type { Ledger } from '../ledger.js';
import { column } from '../table.js';
import { SPEND, spendRow } from './usage.js';

export const groupings = ['agent', 'model', 'type', 'tag'] as const;
export type Grouping = (typeof groupings)[number];

const totals = z.object({
  name: column.text,
  runs: column.number,
  /** Those that landed or failed. */
  attempts: column.number,
  won: column.number,
  agent_seconds: column.number,
  ...spendRow.shape,
});

const NAMES: Record<Grouping, string> = {
  agent: 'facts.agent',
  model: "coalesce(facts.model, facts.backend || ' default')",
  type: "coalesce(issues.type, 'no issue')",
  tag: "coalesce(tag.value, 'no tag')",
};

/** An attempt counts for the run that last worked on it. An issue with two tags counts under both. */
export function totalsBy(ledger: Ledger, grouping: Grouping) {
  return ledger.all(
    totals,
    `WITH facts AS (
       SELECT runs.*, (SELECT total(input_tokens) FROM usage WHERE run = runs.id) AS input_tokens,
         (SELECT total(output_tokens) FROM usage WHERE run = runs.id) AS output_tokens,
         (SELECT total(cost_usd) FROM usage WHERE run = runs.id) AS cost_usd,
         (SELECT landed FROM attempts WHERE issue = runs.issue AND number = task ->> 'attempt' AND judged_at > 0
            AND runs.seq = (SELECT max(seq) FROM runs same
              WHERE same.issue = runs.issue AND same.agent = attempts.agent AND same.started_at > 0 AND same.task ->> 'attempt' = number)
         ) AS won
       FROM runs WHERE project = :project AND started_at IS NOT NULL)
     SELECT ${NAMES[grouping]} AS name, count(*) AS runs, count(won) AS attempts, total(won) AS won,
       round(total(coalesce(ended_at, started_at) - started_at) / 1000, 1) AS agent_seconds, ${SPEND}
     FROM facts LEFT JOIN issues ON issues.id = facts.issue
       ${grouping === 'tag' ? 'LEFT JOIN json_each(issues.tags) tag' : ''}
     GROUP BY name ORDER BY name`,
  );
}

/** Each issue whose first attempt landed or failed, with all that it cost. */
export function firstAttempts(ledger: Ledger) {
  return ledger.all(
    spendRow.extend({ landed: column.flag, held_out: column.flag }),
    `SELECT landed, held_out, ${SPEND} FROM attempts LEFT JOIN usage ON usage.issue = attempts.issue
     WHERE attempts.project = :project AND number = 1 AND judged_at > 0 GROUP BY attempts.issue`,
  );
}
