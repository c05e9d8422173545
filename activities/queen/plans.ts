// Takes a plan forward, for its workflow and for a person's command alike.
import type { AgentReport } from '../../domain/agents/results.js';
import type { Config } from '../../domain/config.js';
import { limits } from '../../domain/limits.js';
import { approved, readProposal, rejected, stateOfValid, type Plan } from '../../domain/queen/planning.js';
import { shorten } from '../../domain/text.js';
import { fileEpic } from '../../ledger/issues/filing.js';
import { findIssue } from '../../ledger/issues/issues.js';
import { signalJob } from '../../ledger/jobs.js';
import type { Ledger } from '../../ledger/ledger.js';
import { getProject } from '../../ledger/projects.js';
import { movePlan, plans } from '../../ledger/queen/plans.js';

/** Stores a valid proposal, and files it if nothing more is needed. */
export function putForward(ledger: Ledger, { team }: Config, plan: Plan): Plan {
  const { mode, mode_before } = getProject(ledger);
  const state = stateOfValid(plan, (mode === 'emergency' ? mode_before : mode) === 'democratic');
  if (state !== 'filed') return movePlan(ledger, plan.id, state, plan);
  const title = shorten(plan.title?.trim() || plan.goal, limits.titleCharacters);
  const [epic, ...filed] = fileEpic(ledger, team, { title, description: plan.goal }, plan.issues);
  return movePlan(ledger, plan.id, state, { ...plan, epic, filed });
}

/** Gives the reasons if what the queen wrote is not a valid plan. */
export function receiveProposal(ledger: Ledger, config: Config, plan: Plan, queen: string, report: AgentReport) {
  const proposal = readProposal(plan, queen, report, config.team, (id) => findIssue(ledger, id) !== undefined);
  if (proposal.kind === 'valid') putForward(ledger, config, { ...plan, ...proposal.changes });
  else if (proposal.kind === 'question') movePlan(ledger, plan.id, 'question', proposal.changes);
  else plans.change(ledger, plan.id, proposal.changes);
  return proposal.kind === 'invalid' ? proposal.problem : undefined;
}

export function approvePlan(ledger: Ledger, config: Config, id: string): Plan {
  return ledger.transaction(() => {
    signalJob(ledger, 'plan', id);
    return putForward(ledger, config, approved(plans.get(ledger, id)));
  });
}

export function rejectPlan(ledger: Ledger, id: string, notes?: string): Plan {
  return ledger.transaction(() => {
    signalJob(ledger, 'plan', id);
    return movePlan(ledger, id, ...rejected(plans.get(ledger, id), notes));
  });
}
