import { CancellationScope, defineQuery, isCancellation, setCurrentDetails, setHandler } from '@temporalio/workflow';
import type { PlanStand } from '../../activities/queen/index.js';
import { CHANGED, type Subject } from '../../domain/names.js';
import { home } from '../activities.js';
import { askAgent, type Asker } from '../agents/ask-agent.js';
import { Bell, continueIfLong } from '../wake-signal.js';
import { holdVote } from './vote.js';

/** An invalid plan goes back to the queen twice at most. */
const DRAFTS = 3;

/** From a goal to a filed epic: scouts, the queen's proposal, validation by code, a vote if need be, and approval. */
export async function plan(subject: Subject): Promise<void> {
  const asker = { project: subject.project, bell: new Bell() };
  const changes = new Bell(CHANGED);
  let stand: PlanStand | undefined;
  setHandler(defineQuery('state'), () => stand);

  try {
    for (;;) {
      const changed = changes.listen();
      const { goal, scouts, ...current } = await home.readPlan(subject.id);
      stand = current;
      setCurrentDetails(`**${current.state}** · round ${current.round}\n\n    ${goal}`);
      if (current.state === 'scouting') await scout(asker, current, scouts);
      else if (current.state === 'drafting') await draft(asker, current);
      else if (current.state === 'voting') await putToVote(asker, current);
      else if (current.state === 'question' || current.state === 'proposed') await changed();
      else return;
      await continueIfLong(subject);
    }
  } catch (error) {
    const last = stand;
    if (last && isCancellation(error))
      await CancellationScope.nonCancellable(() => home.endPlan(last, 'rejected', 'Its workflow was canceled.'));
    throw error;
  }
}

/** The queen can plan without scouts, so one that fails or cannot run holds nothing up. */
async function scout(asker: Asker, stand: PlanStand, scouts: string[]): Promise<void> {
  const explore = (only: string) =>
    askAgent(
      { ...asker, givesUp: ({ until }) => until !== undefined },
      { task: { kind: 'scout', plan: stand.id }, only },
    );
  const outcomes = await Promise.all(scouts.map(explore));
  await home.finishScouting(
    stand,
    outcomes.flatMap((outcome) => (outcome.kind === 'answered' && outcome.evidence) || []),
  );
}

async function draft(asker: Asker, stand: PlanStand): Promise<void> {
  let problem: string | undefined;
  for (let drafts = 0; drafts < DRAFTS; drafts++) {
    const outcome = await askAgent(asker, { task: { kind: 'plan', plan: stand.id } });
    if (outcome.kind === 'halted') return home.endPlan(stand, 'failed', outcome.reason);
    problem = outcome.kind === 'failed' ? outcome.reason : await home.judgeProposal(stand, outcome.run);
    if (problem === undefined) return;
  }
  return home.endPlan(stand, 'failed', `The queen gave no valid plan in ${DRAFTS} tries. The last: ${problem}`);
}

async function putToVote({ project }: Asker, stand: PlanStand): Promise<void> {
  const vote = await home.openPlanVote(stand);
  if ((await holdVote(project, vote)).approved) await home.acceptVotedPlan(stand, vote);
  else await home.endPlan(stand, 'rejected', `It lost the vote ${vote}. \`hive logs --type ballot\` has the reasons.`);
}
