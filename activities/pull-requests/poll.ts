// One poll. What it costs on the forge does not grow with the pull requests that wait for people.
import { HiveError, messageOf } from '../../domain/errors.js';
import { toRead } from '../../domain/pull-requests/polling.js';
import { changePullRequest, forgeWatch, pullRequests } from '../../ledger/pull-requests/pull-requests.js';
import type { Forge } from '../../system/forges/forge.js';
import { mergeTrees } from '../../system/git/merges.js';
import type { Services } from '../services.js';

/** A forge does not list a pull request as changed when its base moves, and git can tell for nothing. */
async function findConflicts({ context, ledger, repository }: Services, base: string): Promise<void> {
  const tip = await repository.branch(base).tip();
  for (const { id, head, forge, mergeable, ...pullRequest } of pullRequests.list(ledger)) {
    if (pullRequest.base !== base || forge?.state !== 'open' || mergeable?.base === tip) continue;
    const conflicts = !(await mergeTrees(context.root, head, tip)).isClean;
    changePullRequest(ledger, id, (now) => (now.head === head ? { ...now, mergeable: { base: tip, conflicts } } : now));
  }
}

export async function poll(services: Services, forge: Forge): Promise<void> {
  const { ledger } = services;
  const { cursor: last, polls } = forgeWatch.get(ledger);
  const { numbers, cursor } = await forge.changedSince(last);
  ledger.transaction(() => {
    for (const { id, stale } of toRead(pullRequests.list(ledger), last ? numbers : 'all', polls, Date.now()))
      changePullRequest(ledger, id, (old) => ({ ...old, stale }));
    forgeWatch.change(ledger, { cursor, polls: polls + 1, polledAt: Date.now() });
  });
  const open = pullRequests.list(ledger).filter(({ forge }) => forge?.state === 'open');
  for (const base of new Set(open.map(({ base }) => base))) {
    await findConflicts(services, base).catch((error: unknown) => {
      if (!(error instanceof HiveError)) throw error;
      console.warn(`Could not look for conflicts with ${base}: ${messageOf(error)}`);
    });
  }
}
