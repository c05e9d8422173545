// Makes a train of the tickets that wait, and sets aside those that cannot ride.
import type { Issue } from '../../domain/issues/issue.js';
import { whyAllIsReviewed } from '../../domain/settings.js';
import { listSome } from '../../domain/text.js';
import type { Car, Train } from '../../domain/landing/train.js';
import { brokenDirective, touched } from '../../ledger/queen/directives.js';
import { record } from '../../ledger/events.js';
import type { Ledger } from '../../ledger/ledger.js';
import { changeTicket, findTicket, markBatch, sendBack, sendToReview } from '../../ledger/landing/queue.js';
import type { Change } from '../../system/git/checkout.js';
import { stacker } from '../../system/git/stack.js';
import { filesInTheWay } from '../../system/git/target.js';
import type { Site } from '../../system/project.js';

function noteOverlap(ledger: Ledger, issue: string, files: string[]): void {
  const words = `Local edits to ${listSome(files)} are in the way. It lands once they are committed or gone.`;
  const obstacle = files.length > 0 ? words : null;
  if (findTicket(ledger, issue)?.obstacle === obstacle) return;
  changeTicket(ledger, issue, { obstacle });
  if (obstacle) record(ledger, 'needs_person', { key: 'local edits', reason: obstacle }, { issue });
}

function whyReview({ settings }: Site, files: string[]): string | undefined {
  const guarded = touched(files, settings.protected_paths);
  if (guarded.length > 0) return `It changes ${listSome(guarded)} (protected_paths).`;
  // The settings may have changed since it was queued.
  const why = whyAllIsReviewed(settings);
  return why && `It needs a review, because ${why}.`;
}

/** Whether work with these changes may land without more ado. If not, its issue is sent where it belongs. */
function isAllowed(site: Site, ledger: Ledger, issue: Issue, changes: Change[]): boolean {
  const { agent = '', approved, work } = issue.progress;
  const files = changes.map(({ path }) => path);
  const broken = brokenDirective(ledger, { agent, role: issue.role }, files);
  const review = approved === work?.commit ? undefined : whyReview(site, files);
  if (broken) sendBack(ledger, issue, { kind: 'forbidden', reason: broken.reason });
  else if (review) sendToReview(ledger, issue, review);
  return !broken && !review;
}

/** Gives the cars that were `ahead`, and behind them those of the issues that can ride. */
export async function couple(
  site: Site,
  ledger: Ledger,
  { base: tip, cars: ahead }: Train,
  issues: Issue[],
): Promise<Car[]> {
  const works = issues.map(({ progress }) => progress.work!);
  const [overlapOf, stack] = await Promise.all([filesInTheWay(site), stacker(site, tip, works)]);
  const cars = [...ahead];

  for (const issue of issues) {
    const [work, top] = [issue.progress.work!, cars.at(-1)?.commit ?? tip];
    const onTop = await stack.apply(work, top);
    const applied = onTop.kind === 'conflict' && top !== tip ? await stack.apply(work, tip) : onTop;
    if (applied.kind === 'conflict') {
      const reason = `It conflicts with ${site.target} in ${listSome(applied.files)}.`;
      sendBack(ledger, issue, { kind: 'conflict', reason });
    } else if (isAllowed(site, ledger, issue, applied.changes)) {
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
