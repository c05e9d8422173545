// A plan's way from a goal to a filed epic.
import { HIVE, PERSON } from '../agents/agent.js';
import type { AgentReport } from '../agents/results.js';
import { agentId, type Team } from '../agents/team.js';
import { InputError } from '../errors.js';
import { validate } from '../validate.js';
import { checkPlan, planFile, type PlannedIssue } from './plan.js';

/** At `question` and `proposed` it waits for a person. The last three are ends. */
export type PlanState = 'scouting' | 'drafting' | 'voting' | 'question' | 'proposed' | 'filed' | 'rejected' | 'failed';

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

/** How far a valid proposal can go: to its vote, to a person, or into the ledger. */
export function stateOfValid({ vote, auto_approve }: Plan, isDemocratic: boolean): 'voting' | 'proposed' | 'filed' {
  return isDemocratic && !vote ? 'voting' : auto_approve ? 'filed' : 'proposed';
}

export type Proposal = { changes: Partial<Plan> } & (
  { kind: 'question' | 'valid' } | { kind: 'invalid'; problem: string }
);

/** Judges what the queen wrote. Why it is not valid also goes to her, as feedback. */
export function readProposal(
  plan: Plan,
  queen: string,
  report: AgentReport,
  team: Team,
  exists: (id: string) => boolean,
): Proposal {
  const { question, title } = report.result;
  const say = (from: string, text: string) => [...plan.feedback, { from, text }];
  if (question?.trim() && [report.result.issues ?? []].flat().length === 0)
    return { kind: 'question', changes: { reason: question, feedback: say(queen, question) } };
  try {
    const { issues } = validate(planFile, { issues: report.result.issues });
    checkPlan(issues, exists);
    for (const issue of issues) {
      if (issue.agent) agentId(team, issue.agent);
      if (issue.parent || issue.type === 'epic')
        throw new InputError(`"${issue.title}": hive makes the epic. Give no epic or parent.`);
    }
    return { kind: 'valid', changes: { issues, title, summary: report.summary, vote: undefined } };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const feedback = say(HIVE, `Your plan was not valid. ${error.message}`);
    return { kind: 'invalid', problem: error.message, changes: { feedback } };
  }
}

export function approved(plan: Plan): Plan {
  if (plan.state === 'proposed') return { ...plan, auto_approve: true };
  throw new InputError(`The plan ${plan.id} is ${plan.state}: only a proposed one can be approved.`);
}

/** With notes the queen has another round, and they answer her question if she asked one. Without, the plan ends. */
export function rejected({ id, state, feedback, round, epic }: Plan, notes?: string): [PlanState, Partial<Plan>] {
  if (state === 'filed') throw new InputError(`The plan ${id} is filed. \`hive cancel ${epic}\` cancels its issues.`);
  if (!notes) return ['rejected', { reason: 'A person rejected it.' }];
  return ['drafting', { round: round + 1, feedback: [...feedback, { from: PERSON, text: notes }] }];
}
