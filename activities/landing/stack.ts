// Stacks the issues that wait into a train, and sets aside those that cannot go with it.
import { baseOf, type Issue, type IssueState } from '../../domain/issues/issue.js';
import type { LandingResult } from '../../domain/issues/moves.js';
import { isRefinerysToDecide, whyWaiting } from '../../domain/issues/waiting.js';
import type { Train } from '../../domain/landing/train.js';
import { whyAllIsReviewed } from '../../domain/settings.js';
import { listSome } from '../../domain/text.js';
import { record } from '../../ledger/events.js';
import { moveClaimed } from '../../ledger/issues/moves.js';
import { hiveState, queuedIssues } from '../../ledger/issues/state.js';
import { markBatch, setOverlap } from '../../ledger/landing/queue.js';
import type { Ledger } from '../../ledger/ledger.js';
import type { Change } from '../../system/git/checkout.js';
import { touched } from '../../system/globs.js';
import { brokenDirective } from '../queen/directives.js';
import type { Services } from '../services.js';

/** Keeps a train's payload small. What is left goes with the next. */
const LONGEST_TRAIN = 256;

/** The issues for a branch that the refinery may look at, oldest first. */
export function queuedFor({ context, ledger }: Services, branch: string): IssueState[] {
  const hive = hiveState(ledger, context);
  const mayGo = (issue: IssueState) => isRefinerysToDecide(whyWaiting(issue, hive));
  return queuedIssues(ledger).filter((issue) => baseOf(issue, context) === branch && mayGo(issue));
}

function noteOverlap(ledger: Ledger, { id, entry }: IssueState, files: string[]): void {
  const words = `Local edits to ${listSome(files)} are in the way. It lands once they are committed or gone.`;
  const overlap = files.length > 0 ? words : null;
  if (entry?.overlap === overlap) return;
  setOverlap(ledger, id, overlap);
  if (overlap) record(ledger, 'needs_person', { key: 'local edits', reason: overlap }, { issue: id });
}

/** Why work with these changes may not land as it is, if there is a reason. */
function objectionTo({ context, ledger }: Services, issue: Issue, changes: Change[]): LandingResult | undefined {
  const { agent = '', approved, work } = issue.progress;
  const files = changes.map(({ path }) => path);
  const broken = brokenDirective(ledger, { agent, role: issue.role }, files);
  if (broken) return { kind: 'sent_back', problem: { kind: 'forbidden', reason: broken.reason } };
  if (approved === work?.commit) return undefined;
  const guarded = touched(files, context.settings.protected_paths);
  if (guarded.length > 0) return { kind: 'needs_review', reason: `It changes ${listSome(guarded)} (protected_paths).` };
  // The settings may have changed since it was queued.
  const why = whyAllIsReviewed(context.settings);
  return why ? { kind: 'needs_review', reason: `It needs a review, because ${why}.` } : undefined;
}

/** Adds to the train those of the issues that can go with it. */
async function stackOnto(services: Services, train: Required<Train>, issues: IssueState[]): Promise<void> {
  const { ledger, repository } = services;
  const { base, commits } = train;
  const branch = repository.branch(train.branch);
  const works = issues.map(({ progress }) => progress.work!);
  const [overlapOf, stacker] = await Promise.all([branch.filesInTheWay(), branch.stacker(base, works)]);
  const setAside = (issue: Issue, result: LandingResult) => moveClaimed(ledger, issue, { by: 'refinery', ...result });

  for (const issue of issues) {
    const [work, top] = [issue.progress.work!, commits.at(-1)?.commit ?? base];
    const onTop = await stacker.apply(work, top);
    const applied = onTop.kind === 'conflict' && top !== base ? await stacker.apply(work, base) : onTop;
    if (applied.kind === 'conflict') {
      const reason = `It conflicts with ${train.branch} in ${listSome(applied.files)}.`;
      setAside(issue, { kind: 'sent_back', problem: { kind: 'conflict', reason } });
      continue;
    }
    const objection = objectionTo(services, issue, applied.changes);
    if (objection) {
      setAside(issue, objection);
      continue;
    }
    const overlap = overlapOf(applied.changes);
    noteOverlap(ledger, issue, overlap);
    // A conflict with a change that has yet to land may never come true. It waits for the next train.
    if (overlap.length === 0 && onTop.kind === 'clean')
      commits.push({ id: issue.id, epoch: issue.epoch, commit: await stacker.commit(work, onTop.tree, top) });
  }
  if (commits.length > 0) markBatch(ledger, commits);
}

/** Whatever comes while the train is being stacked goes too, if it would otherwise wait out a test run. */
export async function stackTrain(services: Services, branch: string, base: string, only?: string): Promise<Train> {
  const train = { branch, base, commits: [] };
  const seen = new Set<string>();
  do {
    const issues = queuedFor(services, branch)
      .filter(({ id }) => id === (only ?? id) && !seen.has(id))
      .slice(0, LONGEST_TRAIN - seen.size);
    if (issues.length === 0) break;
    for (const { id } of issues) seen.add(id);
    await stackOnto(services, train, issues);
  } while (services.context.settings.test_command);
  return train;
}
