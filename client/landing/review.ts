// Finished work that has yet to land.
import { InputError } from '../../domain/errors.js';
import type { Issue } from '../../domain/issues/issue.js';
import { isoTime } from '../../domain/time.js';
import { getIssue, issuesAt } from '../../ledger/issues/issues.js';
import { findEntry, isRefineryOpen, whyStuck } from '../../ledger/landing/queue.js';
import { capability, id } from '../capability.js';
import type { Hive } from '../hive.js';
import { issueJson } from '../issues/json.js';

const DIFF_CHARACTERS = 2_000_000;

const held = ({ ledger }: Hive, issue: Issue) => ({ ...issueJson(ledger, issue), reason: issue.reason });

export const listReviews = capability({}, (hive) =>
  issuesAt(hive.ledger, ['review']).map((issue) => held(hive, issue)),
);

/** The issue's latest finished work. A report has no diff. */
export const reviewIssue = capability({ id }, async (hive, { id }) => {
  const issue = getIssue(hive.ledger, id);
  const work = issue.commit ? { commit: issue.commit, base: `${issue.commit}^` } : issue.progress.work;
  if (!work && !issue.summary)
    throw new InputError(`${issue.id} is ${issue.status}, and has no finished work to review.`);
  const { diffOf } = await import('../../system/git/diff.js');
  const diff = work ? await diffOf(hive.location, work, DIFF_CHARACTERS) : '';
  return {
    ...held(hive, issue),
    work_commit: work?.commit ?? null,
    diff,
    diff_truncated: diff.length >= DIFF_CHARACTERS,
  };
});

/** Oldest first. Issues with the same `batch` are tested together. */
export const listMerges = capability({}, ({ ledger }) =>
  issuesAt(ledger, ['seal', 'gate', 'merge', 'mend', 'review'])
    .map(({ id, title, stage, paused, reason, updated_at, progress }) => {
      const entry = findEntry(ledger, id);
      const { queued_at = updated_at, batch = null, landing } = entry ?? {};
      const stuck = entry && whyStuck(ledger, entry);
      const isWaiting = paused || stuck !== undefined || !isRefineryOpen(ledger);
      const inQueue = landing ? 'landing' : isWaiting ? 'waiting' : batch ? 'testing' : 'queued';
      const state = stage === 'mend' ? 'mending' : stage === 'review' ? 'review' : inQueue;
      const why = stuck ?? (stage === 'mend' ? progress.snag?.reason : reason) ?? null;
      return {
        id,
        title,
        state,
        batch,
        reason: why,
        queued_at: isoTime(queued_at),
        age_seconds: Math.round((Date.now() - queued_at) / 1000),
      };
    })
    .toSorted((a, b) => a.queued_at.localeCompare(b.queued_at)),
);
