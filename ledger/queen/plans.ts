import { HIVE, PERSON, type Team } from '../../domain/agents/team.js';
import type { Config } from '../../domain/config.js';
import { InputError } from '../../domain/errors.js';
import { limits } from '../../domain/limits.js';
import { checkPlan, keyOf, planFile, type PlannedIssue, type PlanState } from '../../domain/queen/plan.js';
import { shorten } from '../../domain/text.js';
import { validate } from '../../domain/validate.js';
import type { AgentReport } from '../agents/runs.js';
import { documents } from '../documents.js';
import { record } from '../events.js';
import { agentId, fileIssues } from '../issues/filing.js';
import { findIssue } from '../issues/issues.js';
import { signalJob } from '../jobs.js';
import type { Ledger } from '../ledger.js';
import { getProject } from '../projects.js';

export interface Plan {
  id: string;
  goal: string;
  state: PlanState;
  /** Goes up with each proposal that a person sends back. */
  round: number;
  /** It is filed as soon as it is valid, and has its vote if it needs one. */
  auto_approve: boolean;
  scouting: string[];
  feedback: { from: string; text: string }[];
  title?: string;
  summary?: string;
  issues: PlannedIssue[];
  /** The queen's question, or why the plan was rejected or failed. */
  reason?: string;
  /** The vote that this round's proposal won. */
  vote?: string;
  epic?: string;
  filed?: string[];
  created_at: number;
}

export const plans = documents<Plan>('plan');

export function openPlan(ledger: Ledger, goal: string, auto_approve: boolean): Plan {
  return ledger.transaction(() => {
    const blank = { round: 1, scouting: [], feedback: [], issues: [], created_at: Date.now() };
    const plan = plans.add(ledger, { goal, auto_approve, state: 'scouting', ...blank });
    record(ledger, 'plan', { plan: plan.id, state: plan.state, reason: goal });
    signalJob(ledger, 'plan', plan.id);
    return plan;
  });
}

export function movePlan(ledger: Ledger, id: string, state: PlanState, changes: Partial<Plan> = {}): Plan {
  const plan = plans.change(ledger, id, { reason: undefined, ...changes, state });
  const waits = state === 'question' || state === 'proposed' || state === 'failed';
  if (waits)
    record(ledger, 'plan_waits', { plan: id, reason: plan.reason ?? `approve it with \`hive plan approve ${id}\`` });
  else record(ledger, 'plan', { plan: id, state, reason: plan.reason });
  return plan;
}

/** Files issues as the children of a new epic, all or nothing. The epic's id comes first. */
export function fileEpic(
  ledger: Ledger,
  team: Team,
  epic: { title: string; description?: string },
  issues: PlannedIssue[],
) {
  const key = '\0epic';
  const children = issues.map((issue, index) => ({ ...issue, key: keyOf(issue, index), parent: issue.parent ?? key }));
  return fileIssues(ledger, team, [{ ...epic, key, type: 'epic' }, ...children]);
}

/** Takes a valid proposal as far as it can go: to its vote, to a person, or into the ledger. */
export function putForward(ledger: Ledger, { team }: Config, plan: Plan): Plan {
  const { mode, mode_before } = getProject(ledger);
  const isDemocratic = (mode === 'emergency' ? mode_before : mode) === 'democratic';
  if (isDemocratic && !plan.vote) return movePlan(ledger, plan.id, 'voting', plan);
  if (!plan.auto_approve) return movePlan(ledger, plan.id, 'proposed', plan);
  const title = shorten(plan.title?.trim() || plan.goal, limits.titleCharacters);
  const [epic, ...filed] = fileEpic(ledger, team, { title, description: plan.goal }, plan.issues);
  return movePlan(ledger, plan.id, 'filed', { ...plan, epic, filed });
}

/** Judges what the queen wrote. Gives the reasons if it is not a valid plan, which also go to her. */
export function receiveProposal(ledger: Ledger, config: Config, plan: Plan, queen: string, report: AgentReport) {
  const { question, title } = report.result;
  const say = (from: string, text: string) => [...plan.feedback, { from, text }];
  let issues: PlannedIssue[];
  if (question?.trim() && [report.result.issues ?? []].flat().length === 0) {
    movePlan(ledger, plan.id, 'question', { reason: question, feedback: say(queen, question) });
    return undefined;
  }
  try {
    ({ issues } = validate(planFile, { issues: report.result.issues }));
    checkPlan(issues, (id) => findIssue(ledger, id) !== undefined);
    for (const issue of issues) {
      if (issue.agent) agentId(config.team, issue.agent);
      if (issue.parent || issue.type === 'epic')
        throw new InputError(`"${issue.title}": hive makes the epic. Give no epic or parent.`);
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    plans.change(ledger, plan.id, { feedback: say(HIVE, `Your plan was not valid. ${error.message}`) });
    return error.message;
  }
  putForward(ledger, config, { ...plan, issues, title, summary: report.summary, vote: undefined });
  return undefined;
}

export function approvePlan(ledger: Ledger, config: Config, id: string): Plan {
  return ledger.transaction(() => {
    const plan = plans.get(ledger, id);
    if (plan.state !== 'proposed')
      throw new InputError(`The plan ${id} is ${plan.state}: only a proposed one can be approved.`);
    signalJob(ledger, 'plan', id);
    return putForward(ledger, config, { ...plan, auto_approve: true });
  });
}

/** With notes the queen has another round, and they answer her question if she asked one. Without, the plan ends. */
export function rejectPlan(ledger: Ledger, id: string, notes?: string): Plan {
  return ledger.transaction(() => {
    const { state, feedback, round, epic } = plans.get(ledger, id);
    if (state === 'filed') throw new InputError(`The plan ${id} is filed. \`hive cancel ${epic}\` cancels its issues.`);
    signalJob(ledger, 'plan', id);
    if (!notes) return movePlan(ledger, id, 'rejected', { reason: 'A person rejected it.' });
    return movePlan(ledger, id, 'drafting', {
      round: round + 1,
      feedback: [...feedback, { from: PERSON, text: notes }],
    });
  });
}
