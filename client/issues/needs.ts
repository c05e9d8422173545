// What waits for a person, as data, with all that they need in order to decide.
import { latestReport } from '../../activities/queen/reports.js';
import { whole } from '../../domain/fields.js';
import { personStages } from '../../domain/issues/issue.js';
import { lastTestOutput } from '../../ledger/agents/timeline.js';
import { getIssue, issuesAt } from '../../ledger/issues/issues.js';
import { capability, id } from '../capability.js';
import { listPlans } from '../queen/plans.js';
import { attention } from '../status.js';
import { showIssue } from './issues.js';

/** As `showIssue`, with the commit of its latest work, and the output of the refinery's last test of it if that failed. */
export const showCase = capability({ id }, async (hive, { id }) => {
  const issue = await showIssue(hive, { id });
  const work_commit = issue.commit ?? getIssue(hive.ledger, id).progress.work?.commit ?? null;
  return { ...issue, work_commit, test_output: lastTestOutput(hive.ledger, issue.id) };
});

/** `issues` has the most urgent `limit` of them. `notices` are what holds work up and is no issue's or plan's own. */
export const listNeeds = capability({ limit: whole(0).default(20) }, async (hive, { limit }) => {
  const asking = issuesAt(hive.ledger, personStages);
  const plans = (await listPlans(hive)).filter(({ state }) => state === 'question' || state === 'proposed');
  return {
    total: asking.length + plans.length,
    notices: attention(hive.context(), hive.ledger, []),
    plans,
    issues: await Promise.all(asking.slice(0, limit).map(({ id }) => showCase(hive, { id }))),
  };
});

/** Unlike `report`, this never makes one. */
export const lastReport = capability({}, ({ ledger }) => latestReport(ledger) ?? null);
