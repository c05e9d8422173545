import type { HiveState } from '../../domain/issues/waiting.js';
import { isOnForge } from '../../domain/issues/issue.js';
import { pullRequestJson } from '../../domain/pull-requests/pull-request.js';
import { pullRequestWait } from '../../domain/pull-requests/steps.js';
import { pullRequestOwners } from '../../ledger/issues/state.js';
import type { Ledger } from '../../ledger/ledger.js';

/** Oldest first. `id` and `title` are those of its issue. */
export function openPullRequests(ledger: Ledger, hive: HiveState) {
  return pullRequestOwners(ledger).flatMap((issue) => {
    const json = pullRequestJson(issue.pullRequest!);
    if (json ? json.state !== 'open' : !issue.pullRequest!.trouble) return [];
    const { reason, person } = pullRequestWait(issue, hive.pullRequests, hive.now);
    // Before that, a person is needed for the issue, if at all.
    const needs_person = person && (issue.stage === 'merge' ? isOnForge(issue) && !issue.paused : !json);
    return [{ id: issue.id, title: issue.title, pull_request: json, waiting_for: reason, needs_person }];
  });
}
