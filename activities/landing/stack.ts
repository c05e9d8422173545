// Makes a train of the tickets that wait, and sets aside those that cannot ride.
import type { Issue } from '../../domain/issues/issue.js';
import type { StackedCommit, Train } from '../../domain/landing/train.js';
import { whyAllIsReviewed } from '../../domain/settings.js';
import { listSome } from '../../domain/text.js';
import { record } from '../../ledger/events.js';
import { changeEntry, findEntry, markBatch, sendBack, sendToReview } from '../../ledger/landing/queue.js';
import type { Ledger } from '../../ledger/ledger.js';
import { brokenDirective, touched } from '../../ledger/queen/directives.js';
import type { Change } from '../../system/git/checkout.js';
import type { ProjectContext } from '../../system/project.js';
import type { Services } from '../services.js';

function noteOverlap(ledger: Ledger, issue: string, files: string[]): void {
  const words = `Local edits to ${listSome(files)} are in the way. It lands once they are committed or gone.`;
  const obstacle = files.length > 0 ? words : null;
  if (findEntry(ledger, issue)?.obstacle === obstacle) return;
  changeEntry(ledger, issue, { obstacle });
  if (obstacle) record(ledger, 'needs_person', { key: 'local edits', reason: obstacle }, { issue });
}

function whyReview({ settings }: ProjectContext, files: string[]): string | undefined {
  const guarded = touched(files, settings.protected_paths);
  if (guarded.length > 0) return `It changes ${listSome(guarded)} (protected_paths).`;
  // The settings may have changed since it was queued.
  const why = whyAllIsReviewed(settings);
  return why && `It needs a review, because ${why}.`;
}

/** Whether work with these changes may land without more ado. If not, its issue is sent where it belongs. */
function isAllowed(context: ProjectContext, ledger: Ledger, issue: Issue, changes: Change[]): boolean {
  const { agent = '', approved, work } = issue.progress;
  const files = changes.map(({ path }) => path);
  const broken = brokenDirective(ledger, { agent, role: issue.role }, files);
  const review = approved === work?.commit ? undefined : whyReview(context, files);
  if (broken) sendBack(ledger, issue, { kind: 'forbidden', reason: broken.reason });
  else if (review) sendToReview(ledger, issue, review);
  return !broken && !review;
}

/** Gives the cars that were `ahead`, and behind them those of the issues that can ride. */
export async function stackIssues(
  { context, ledger, repository }: Services,
  { base: tip, cars: ahead }: Train,
  issues: Issue[],
): Promise<StackedCommit[]> {
  const branch = repository.branch(context.target);
  const works = issues.map(({ progress }) => progress.work!);
  const [overlapOf, stack] = await Promise.all([branch.filesInTheWay(), branch.stacker(tip, works)]);
  const cars = [...ahead];

  for (const issue of issues) {
    const [work, top] = [issue.progress.work!, cars.at(-1)?.commit ?? tip];
    const onTop = await stack.apply(work, top);
    const applied = onTop.kind === 'conflict' && top !== tip ? await stack.apply(work, tip) : onTop;
    if (applied.kind === 'conflict') {
      const reason = `It conflicts with ${context.target} in ${listSome(applied.files)}.`;
      sendBack(ledger, issue, { kind: 'conflict', reason });
    } else if (isAllowed(context, ledger, issue, applied.changes)) {
      const overlap = overlapOf(applied.changes);
      noteOverlap(ledger, issue.id, overlap);
      // A conflict with a change that has yet to land may never come true. It waits for the next train.
      if (overlap.length === 0 && onTop.kind === 'clean')
        cars.push({ id: issue.id, epoch: issue.epoch, commit: await stack.commit(work, onTop.tree, top) });
    }
  }
  if (cars.length > 0) markBatch(ledger, cars);
  return cars;
}
