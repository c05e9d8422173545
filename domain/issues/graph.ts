export interface Node {
  id: string;
  depends_on: string[];
  parent?: string | null;
}

/** An epic starts after its blockers and its own epic's, and ends after its children. A child starts after its epic. */
function waits(nodes: Node[]): Map<string, string[]> {
  const edges = new Map(nodes.map(({ id }) => [`end ${id}`, [`start ${id}`]]));
  for (const { id, depends_on, parent } of nodes) {
    edges.set(`start ${id}`, [
      ...depends_on.map((blocker) => `end ${blocker}`),
      ...(parent ? [`start ${parent}`] : []),
    ]);
    if (parent) edges.get(`end ${parent}`)?.push(`end ${id}`);
  }
  return edges;
}

/** A path of issues that each wait for the next, and that ends where it began. Not recursive: chains can be long. */
export function findCycle(nodes: Node[]): string[] | undefined {
  const edges = waits(nodes);
  const seen = new Map<string, 'on path' | 'clear'>();
  for (const root of [...edges.keys()]) {
    const path = [root];
    while (path.length > 0) {
      const here = path.at(-1)!;
      const next = edges.get(here)?.pop();
      seen.set(here, next ? 'on path' : 'clear');
      if (!next) path.pop();
      else if (!seen.has(next)) path.push(next);
      else if (seen.get(next) === 'on path') return issuesOn(path.slice(path.indexOf(next)));
    }
  }
  return undefined;
}

function issuesOn(loop: string[]): string[] {
  const ids = loop.map((point) => point.slice(point.indexOf(' ') + 1)).filter((id, at, all) => id !== all[at - 1]);
  return ids.length > 1 && ids[0] === ids.at(-1) ? ids : [...ids, ids[0]!];
}

export function describeCycle(cycle: string[]): string {
  const shown = cycle.length > 12 ? [...cycle.slice(0, 8), '…', ...cycle.slice(-3)] : cycle;
  return `a cycle, in which each waits for the next: ${shown.join(' → ')}. Remove one of these dependencies.`;
}

/** By id, what must end first. An epic's blockers hold back the issues in it, and the epic ends after those. */
export function throughEpics(nodes: Node[]): Map<string, string[]> {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const children = new Map(nodes.map(({ id }) => [id, [] as string[]]));
  for (const { id, parent } of nodes) if (parent) children.get(parent)?.push(id);
  function blockers(node: Node): string[] {
    const line = new Set([node]);
    for (const { parent } of line) if (parent && byId.has(parent)) line.add(byId.get(parent)!);
    return [...new Set([...line].flatMap(({ depends_on }) => depends_on))];
  }
  return new Map(
    nodes.map((node) => [node.id, children.get(node.id)!.length > 0 ? children.get(node.id)! : blockers(node)]),
  );
}

/** The nodes of an acyclic graph in waves: each waits only for nodes of earlier waves. */
export function waves<T extends Node>(nodes: T[]): T[][] {
  const dependents = new Map(nodes.map(({ id }) => [id, [] as T[]]));
  const unmet = new Map(nodes.map((node) => [node, node.depends_on.filter((id) => dependents.has(id)).length]));
  for (const node of nodes) for (const blocker of node.depends_on) dependents.get(blocker)?.push(node);
  const result = [];
  for (let wave = nodes.filter((node) => unmet.get(node) === 0); wave.length > 0;) {
    result.push(wave);
    wave = wave
      .flatMap(({ id }) => dependents.get(id)!)
      .filter((node) => unmet.set(node, unmet.get(node)! - 1).get(node) === 0);
  }
  return result;
}

/** The chain with the greatest total weight, first issue first. */
export function criticalPath<T extends Node>(nodes: T[], weight: (node: T) => number): string[] {
  type Chain = { id: string; total: number; before?: Chain };
  const chains = new Map<string, Chain>();
  const heaviest = (all: (Chain | undefined)[]) =>
    all.reduce((best, chain) => (chain && (!best || chain.total > best.total) ? chain : best), undefined);
  for (const node of waves(nodes).flat()) {
    const before = heaviest(node.depends_on.map((id) => chains.get(id)));
    chains.set(node.id, { id: node.id, total: weight(node) + (before?.total ?? 0), before });
  }
  const path = [];
  for (let chain = heaviest([...chains.values()]); chain; chain = chain.before) path.push(chain.id);
  return path.reverse();
}

/** For each node of an acyclic graph, how many issues the longest chain has that waits for it, also through epics. */
export function chainsBehind(nodes: Node[]): Map<string, number> {
  const epics = new Set(nodes.map(({ parent }) => parent));
  const points = [...waits(nodes)].map(([id, depends_on]) => ({ id, depends_on }));
  const behind = new Map<string, number>();
  for (const { id, depends_on } of waves(points).flat().reverse()) {
    const isWork = id.startsWith('end ') && !epics.has(id.slice('end '.length));
    const length = (behind.get(id) ?? 0) + Number(isWork);
    for (const earlier of depends_on) behind.set(earlier, Math.max(behind.get(earlier) ?? 0, length));
  }
  return new Map(nodes.map(({ id }) => [id, behind.get(`end ${id}`) ?? 0]));
}

export type Strategy = 'sequential' | 'parallel' | 'pipeline' | 'fan-out-fan-in' | 'hybrid';

export function strategyOf(nodes: Node[]): Strategy {
  const levels = waves(nodes);
  if (levels.every((wave) => wave.length === 1)) return 'sequential';
  if (levels.length === 1) return 'parallel';
  const ids = new Set(nodes.map(({ id }) => id));
  const links = nodes.map(({ depends_on }) => depends_on.filter((id) => ids.has(id)));
  const blockers = new Set(links.flat());
  if (links.every((own) => own.length <= 1) && blockers.size === links.flat().length) return 'pipeline';
  const joinsInOne = nodes.length - blockers.size === 1;
  return joinsInOne && levels.filter((wave) => wave.length > 1).length === 1 ? 'fan-out-fan-in' : 'hybrid';
}
