// What the workflow `issue` asks of the ledger and of git.
import { namesRole, teamDomains } from '../../domain/agents/team.js';
import { messageOf } from '../../domain/errors.js';
import { hasEnded, worktreeName, type Claim, type Issue, type Work } from '../../domain/issues/issue.js';
import type { Advance, Snapshot } from '../../domain/issues/snapshot.js';
import { ladderOf, whyAllIsReviewed } from '../../domain/settings.js';
import { shorten } from '../../domain/text.js';
import { missDeadline } from '../../ledger/issues/deadlines.js';
import { getIssue } from '../../ledger/issues/issues.js';
import { advanceIssue, claimIssue, releaseIssue } from '../../ledger/issues/progress.js';
import { labelOf } from '../agents/briefing.js';
import { withHeartbeat } from '../heartbeat.js';
import { clearCheckpoints } from '../hosts/arrivals.js';
import type { Services } from '../services.js';

/** Lets go of an issue that has ended. The worktree of a canceled one stays until a person asks for it to go. */
export async function release({ context, ledger, repository }: Services, id: string): Promise<Issue['status']> {
  const issue = getIssue(ledger, id);
  const { status, progress } = issue;
  const landed = progress.work && { name: worktreeName(id, progress), commit: progress.work.commit };
  if (status === 'finalized') await clearCheckpoints(context, ledger, issue).catch(console.error);
  if (status === 'finalized') await repository.retireWorktrees(id, landed).catch(console.error);
  if (hasEnded(status)) releaseIssue(ledger, id);
  return status;
}

/** `searchable`: whether the server knows hive's search attributes. */
export function issueActivities(services: Services, searchable: boolean) {
  const { context, ledger, repository } = services;
  const { settings, team } = context;

  function snapshotOf(issue: Issue): Snapshot {
    const { id, epoch, step, status, title, priority, paused, deadline, candidates, stage, reason, progress } = issue;
    const policy = {
      ladder: ladderOf(settings),
      router:
        namesRole(team, 'router') &&
        teamDomains(team).length > 0 &&
        issue.domain.length === 0 &&
        !issue.agent &&
        issue.role === 'worker',
      critic: namesRole(team, 'critic'),
      queens: team.named.filter(({ role }) => role === 'queen').map(({ id }) => id),
      reviewAll: whyAllIsReviewed(settings),
      searchable,
    };
    const brief = {
      title: shorten(title),
      reason: reason && shorten(reason),
      candidates: issue.type === 'research' ? Math.min(1, candidates) : candidates,
    };
    return { id, epoch, step, status, priority, paused, deadline, stage: stage!, progress, policy, ...brief };
  }

  return {
    claim(id: string, owner: string, admittedAt?: number): Snapshot | undefined {
      const issue = claimIssue(ledger, id, owner, admittedAt);
      return issue && snapshotOf(issue);
    },

    advance(claim: Claim & { step: number }, advance: Advance): Snapshot | undefined {
      const issue = advanceIssue(ledger, context, claim, advance);
      return issue && snapshotOf(issue);
    },

    readHeading(id: string): Pick<Snapshot, 'title' | 'priority'> {
      const { title, priority } = getIssue(ledger, id);
      return { title: shorten(title), priority };
    },

    missDeadline: (claim: Claim): void => missDeadline(ledger, claim),

    /** Makes one commit of a worktree that a person has queued as it stands. */
    sealWorktree: (id: string): Promise<{ work: Work } | { problem: string }> =>
      withHeartbeat(() => {
        const issue = getIssue(ledger, id);
        const name = worktreeName(id, issue.progress);
        return repository
          .branch(context.target)
          .commitWorktree(name, labelOf(issue))
          .then((committed) => {
            if (committed.kind === 'committed')
              return { work: { commit: committed.work.commit, base: committed.work.base } };
            return {
              problem:
                committed.cause === 'no_change'
                  ? 'It holds no change.'
                  : `${committed.reason} ${shorten(committed.detail ?? '')}`,
            };
          })
          .catch((error: unknown) => ({ problem: shorten(messageOf(error)) }));
      }),

    release: (id: string): Promise<Issue['status']> => release(services, id),
  };
}
