// Landing in two phases: the ledger marks a train as landing, and then its branch moves.
import { branchHoldKey } from '../../domain/holds.js';
import { baseOf, type Claim } from '../../domain/issues/issue.js';
import { isRefinerysToDecide, whyWaiting } from '../../domain/issues/waiting.js';
import type { StackedCommit, TargetMove, Train } from '../../domain/landing/train.js';
import { liftHold } from '../../ledger/holds.js';
import { claimed, getIssue } from '../../ledger/issues/issues.js';
import { moveIssue } from '../../ledger/issues/moves.js';
import { hiveState, issueState } from '../../ledger/issues/state.js';
import { listQueue, setLanding } from '../../ledger/landing/queue.js';
import type { Ledger } from '../../ledger/ledger.js';
import type { Services } from '../services.js';
import { greenMark, noteGreen } from './verdicts.js';

/** The point of no return: true if all of them may still land, and from then on none can be canceled. */
function beginLanding({ context, ledger }: Services, commits: StackedCommit[]): boolean {
  return ledger.transaction(() => {
    const hive = hiveState(ledger, context);
    const mayLand = (claim: Claim) => {
      const issue = claimed(ledger, claim);
      return issue !== undefined && isRefinerysToDecide(whyWaiting(issueState(ledger, issue), hive));
    };
    if (!commits.every(mayLand)) return false;
    for (const { id, commit } of commits) setLanding(ledger, id, commit);
    return true;
  });
}

function endLanding(ledger: Ledger, commits: { id: string; commit: string }[], hasLanded: boolean): void {
  ledger.transaction(() => {
    for (const { id, commit } of commits) {
      if (hasLanded) moveIssue(ledger, id, { by: 'refinery', kind: 'landed', commit });
      else setLanding(ledger, id, null);
    }
  });
}

/** After a crash between the two phases, only the branch itself knows whether the train landed. */
export async function recoverLanding({ context, ledger, repository }: Services, branch: string): Promise<void> {
  const marked = listQueue(ledger).filter(
    ({ issue, landing }) => landing && baseOf(getIssue(ledger, issue), context) === branch,
  );
  if (marked.length === 0) return;
  const commits = marked.map(({ issue, landing }) => ({ id: issue, commit: landing! }));
  endLanding(ledger, commits, await repository.branch(branch).holds(commits.at(-1)!.commit));
}

/** `mark` is from the green verdict on the train's top. */
export async function landTrain(services: Services, train: Train, mark?: string): Promise<TargetMove> {
  const { context, ledger, repository } = services;
  const { branch = context.target, base, commits } = train;
  const top = commits.at(-1)!.commit;
  await recoverLanding(services, branch);
  if (commits.every(({ id, commit }) => getIssue(ledger, id).commit === commit)) return 'landed';
  // The hive may have been restarted with another test command since this train was let through.
  if (context.settings.test_command && mark !== greenMark(context, top)) return 'changed';
  if (!beginLanding(services, commits)) return 'changed';
  const move = await repository
    .branch(branch)
    .move(base, top)
    .catch(async (error: unknown) => {
      await recoverLanding(services, branch);
      throw error;
    });
  ledger.transaction(() => {
    endLanding(ledger, commits, move === 'landed');
    if (move !== 'landed') return;
    if (mark) noteGreen(services, branch, mark);
    liftHold(ledger, branchHoldKey('landing', branch, context.target));
  });
  return move;
}
