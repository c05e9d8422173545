import * as z from 'zod';
import { RECENT_RUNS } from '../../domain/landing/flakiness.js';
import type { Ledger } from '../ledger.js';
import { column } from '../table.js';

const result = z.object({
  evidence: column.number,
  at: column.number,
  commit: column.text,
  command: column.text,
  passed: column.flag,
});

/** The latest test runs, newest first, without their output. `evidence` is the event that holds it. */
export const recentTestResults = (ledger: Ledger) =>
  ledger.all(
    result,
    `SELECT id AS evidence, at, data ->> 'commit' AS "commit", coalesce(data ->> 'command', '') AS command,
       data ->> 'passed' AS passed
     FROM events INDEXED BY events_by_type WHERE project = :project AND type = 'tested' ORDER BY id DESC LIMIT :limit`,
    { limit: RECENT_RUNS },
  );
