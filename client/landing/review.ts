// Finished work that has yet to land.
import { InputError } from '../../domain/errors.js';
import { flag, text } from '../../domain/fields.js';
import { isOnForge, type Issue, type IssueState } from '../../domain/issues/issue.js';
import { whyWaiting } from '../../domain/issues/waiting.js';
import { pullRequestJson } from '../../domain/pull-requests/pull-request.js';
import { isoTime } from '../../domain/time.js';
import { getIssue, issuesAt } from '../../ledger/issues/issues.js';
import { hiveState, issueState } from '../../ledger/issues/state.js';
import { reviewsOf, type Review } from '../../ledger/landing/reviews.js';
import { capability, issueId as id } from '../capability.js';
import type { Hive } from '../hive.js';
import { issueJson } from '../issues/json.js';

const DIFF_CHARACTERS = 2_000_000;

const held = ({ ledger }: Hive, issue: Issue) => ({ ...issueJson(ledger, issue), reason: issue.reason });

export const reviewJson = ({ work, notes, at }: Review) => ({ commit: work?.commit ?? null, notes, at: isoTime(at) });

export const listReviews = capability({}, (hive) =>
  issuesAt(hive.ledger, ['review']).map((issue) => held(hive, issue)),
);

/** The issue's latest finished work, or one `path` of it, or what changed since it was last sent back. A report has no diff. */
export const reviewIssue = capability(
  { id, path: text.refine(Boolean, 'must not be empty').optional(), since_review: flag.optional() },
  async (hive, { id, path, since_review }) => {
    const issue = getIssue(hive.ledger, id);
    const work = issue.commit ? { commit: issue.commit, base: `${issue.commit}^` } : issue.progress.work;
    if (!work && !issue.summary)
      throw new InputError(`${issue.id} is ${issue.status}, and has no finished work to review.`);
    const reviews = reviewsOf(hive.ledger, issue.id);
    const reviewed = reviews.findLast((review) => review.work)?.work;
    if (since_review && !reviewed)
      throw new InputError(`No commit of ${issue.id} has been sent back. Leave out --since-review.`);

    const { readChanges } = await import('../../system/git/diff.js');
    const range = work && { base: since_review ? reviewed!.commit : work.base, commit: work.commit };
    const { diff = '', omitted = [] } = range ? await readChanges(hive.location, range, DIFF_CHARACTERS, path) : {};
    return {
      ...held(hive, issue),
      work_commit: work?.commit ?? null,
      diff,
      diff_truncated: omitted.length > 0,
      /** The files that `diff` lacks, or has only the start of. */
      omitted_files: omitted,
      reviews: reviews.map(reviewJson),
    };
  },
);

/** Oldest first. Issues with the same `batch` are tested together. */
export const listMerges = capability({}, (hive) => {
  const { ledger } = hive;
  const state = hiveState(ledger, hive.context());
  const describe = (issue: IssueState) => {
    const { id, title, stage, entry, progress } = issue;
    const { queued_at = issue.updated_at, batch = null, landing } = entry ?? {};
    const wait = stage === 'review' ? undefined : whyWaiting(issue, state);
    const inQueue = isOnForge(issue)
      ? 'pull_request'
      : landing
        ? 'landing'
        : wait
          ? 'waiting'
          : batch
            ? 'testing'
            : 'queued';
    return {
      id,
      title,
      state: stage === 'mend' ? 'mending' : stage === 'review' ? 'review' : inQueue,
      batch,
      pull_request: issue.pullRequest ? pullRequestJson(issue.pullRequest) : null,
      reason: (stage === 'mend' ? progress.problem?.reason : wait?.reason) ?? issue.reason,
      queued_at: isoTime(queued_at),
      age_seconds: Math.round((Date.now() - queued_at) / 1000),
    };
  };
  return issuesAt(ledger, ['seal', 'gate', 'merge', 'mend', 'review'])
    .map((issue) => describe(issueState(ledger, issue)))
    .toSorted((a, b) => a.queued_at.localeCompare(b.queued_at));
});
