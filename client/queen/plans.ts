// From a goal to an epic.
import * as planning from '../../activities/queen/plans.js';
import { flag } from '../../domain/fields.js';
import { criticalPath, strategyOf } from '../../domain/issues/graph.js';
import { candidatesWorthRunning, memoryEstimateMb, planGraph, USUAL_COMPLEXITY } from '../../domain/queen/plan.js';
import { isoTime } from '../../domain/time.js';
import * as store from '../../ledger/queen/plans.js';
import { capability, id, optionalWords, words } from '../capability.js';
import type { Hive } from '../hive.js';
import { runJob } from '../jobs.js';

/** It is also a file for `hive import`, which reads only `issues`. */
function planJson(hive: Hive, id: string) {
  const { state, goal, title, summary, reason, round, issues, vote, epic, filed, created_at } = store.plans.get(
    hive.ledger,
    id,
  );
  const nodes = planGraph(issues);
  return {
    ...{ id, state, goal, round, title: title ?? null, summary: summary ?? null },
    question: state === 'question' ? reason! : null,
    reason: state === 'question' ? null : (reason ?? null),
    issues: issues.map(({ deadline, ...issue }) => ({ ...issue, ...(deadline && { deadline: isoTime(deadline) }) })),
    strategy: nodes.length > 0 ? strategyOf(nodes) : null,
    critical_path: criticalPath(nodes, ({ complexity = USUAL_COMPLEXITY }) => 0.01 + complexity),
    estimates: nodes.map(({ id: key, complexity }) => {
      return { key, memory_mb: memoryEstimateMb(complexity), candidates: candidatesWorthRunning(complexity) };
    }),
    ...{ vote: vote ?? null, epic: epic ?? null, filed: filed ?? [], created_at: isoTime(created_at) },
  };
}

export type PlanJson = ReturnType<typeof planJson>;

/** Resolves when the plan waits for a person or has ended. With `yes` it is filed unseen. */
export const makePlan = capability(
  { goal: words, yes: flag.default(false), detach: flag.optional() },
  async (hive, { goal, yes, detach }) =>
    planJson(hive, await runJob(hive, () => store.openPlan(hive.ledger, goal, yes), detach)),
);

export const showPlan = capability({ id }, (hive, { id }) => planJson(hive, id));

/** Newest first. */
export const listPlans = capability({}, (hive) =>
  store.plans.list(hive.ledger, 50).map(({ id }) => planJson(hive, id)),
);

/** Files the plan as an epic. In democratic mode, one that has not had its vote gets it first. */
export const approvePlan = capability({ id, detach: flag.optional() }, async (hive, { id, detach }) => {
  const plan = planning.approvePlan(hive.ledger, hive.readConfig(), id);
  if (plan.state === 'voting') await runJob(hive, () => plan, detach);
  return planJson(hive, id);
});

/** With notes the queen has another round, and they answer her question if she asked one. Without, the plan ends. */
export const rejectPlan = capability(
  { id, notes: optionalWords, detach: flag.optional() },
  async (hive, { id, notes, detach }) => {
    const plan = planning.rejectPlan(hive.ledger, id, notes?.trim());
    if (plan.state === 'drafting') await runJob(hive, () => plan, detach);
    return planJson(hive, id);
  },
);
