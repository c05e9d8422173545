import { namesRole, teamDomains } from '../agents/team.js';
import type { Config } from '../config.js';
import { ladderOf, whyAllIsReviewed } from '../settings.js';
import { shorten } from '../text.js';
import { ownsPullRequest, type Issue, type IssueState, type Stage } from './issue.js';
import type { Policy } from './moves.js';

/** An issue as its workflow sees it. Long texts stay in the ledger. */
export interface Snapshot extends Pick<
  Issue,
  | 'id'
  | 'epoch'
  | 'step'
  | 'status'
  | 'title'
  | 'priority'
  | 'paused'
  | 'deadline'
  | 'candidates'
  | 'reason'
  | 'progress'
> {
  stage: Stage;
  policy: {
    /** Whether the team names a router, and this issue has need of it. */
    router: boolean;
    /** Whether the server knows hive's search attributes. */
    searchable: boolean;
    way?: WayName;
  };
}

export type WayName = 'merge' | 'pull-request';

/** What a person can change without disturbing the work. */
export type Heading = Pick<Snapshot, 'title' | 'priority' | 'deadline'>;

export function snapshotOf(issue: IssueState, { team }: Config, searchable: boolean): Snapshot {
  const { id, epoch, step, status, priority, paused, deadline, progress } = issue;
  const isOpenToAll = issue.domain.length === 0 && !issue.agent && issue.role === 'worker';
  return {
    ...{ id, epoch, step, status, priority, paused, deadline, progress },
    stage: issue.stage!,
    title: shorten(issue.title),
    reason: issue.reason && shorten(issue.reason),
    candidates: issue.type === 'research' ? 1 : issue.candidates,
    policy: {
      router: isOpenToAll && namesRole(team, 'router') && teamDomains(team).length > 0,
      searchable,
      // Work goes through the merge train to its pull request's branch too, and only then has a pull request.
      way: ownsPullRequest(issue) ? 'pull-request' : 'merge',
    },
  };
}

export function policyOf({ settings, team }: Config): Policy {
  return {
    ladder: ladderOf(settings),
    hasCritic: namesRole(team, 'critic'),
    queens: team.named.filter(({ role }) => role === 'queen').map(({ id }) => id),
    reviewAll: whyAllIsReviewed(settings),
  };
}
