import { checksState } from './checks.js';
import type { PullRequest } from './pull-request.js';

/**
 * What to read after a poll: all of each pull request that the forge lists as changed, and the checks of those that
 * wait for some. A forge lists neither a check that is run again nor a deletion, so the others take turns, one a poll.
 */
export function toRead(all: PullRequest[], changed: number[] | 'all', polls: number, now: number) {
  const opened = all.filter(({ forge }) => forge && forge.state !== 'merged');
  const open = opened.filter(({ forge }) => forge!.state === 'open');
  const inTurn = open[polls % open.length];
  return opened.flatMap((one): Pick<PullRequest, 'id' | 'stale'>[] => {
    if (changed === 'all' || changed.includes(one.forge!.number)) return [{ id: one.id, stale: 'all' }];
    const checks = checksState(one, now);
    const isWatched = one.forge!.state === 'open' && checks.kind === 'pending' && checks.isWatched;
    return (isWatched || one === inTurn) && !one.stale ? [{ id: one.id, stale: 'checks' }] : [];
  });
}
