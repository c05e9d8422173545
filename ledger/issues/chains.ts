// Keeps, with each issue, the length of the longest chain of issues that wait for it. The ready queue is ordered by it.
import { chainsBehind } from '../../domain/issues/graph.js';
import type { Ledger } from '../ledger.js';
import { column } from '../table.js';
import { unfinishedGraph } from './dependencies.js';

const measuredAt = new WeakMap<Ledger, string>();

/** Does nothing unless a dependency has been added or removed since the last time. */
export function measureChains(ledger: Ledger): void {
  const [stamp] = ledger.column(column.text, "SELECT count(*) || ' ' || total(rowid) FROM dependencies");
  if (measuredAt.get(ledger) === stamp) return;
  ledger.transaction(() => {
    ledger.run('UPDATE issues SET chain = 0 WHERE project = :project AND chain > 0');
    for (const [id, chain] of chainsBehind(unfinishedGraph(ledger)))
      if (chain > 0) ledger.run('UPDATE issues SET chain = :chain WHERE id = :id', { id, chain });
  });
  measuredAt.set(ledger, stamp!);
}
