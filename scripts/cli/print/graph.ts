import type { Node } from '../../../domain/issues/graph.js';

/** Deeper levels are indented no further, so that a long chain stays readable. */
const DEEPEST = 16;

/** Each issue once: below one of its blockers, else below its epic. */
export function tree<T extends Node>(nodes: T[], label: (node: T) => string): string {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const below = new Map<string | undefined, T[]>();
  for (const node of nodes) {
    const above =
      node.depends_on.findLast((id) => byId.has(id) && byId.get(id)!.parent === node.parent) ??
      byId.get(node.parent ?? '')?.id;
    if (!below.has(above)) below.set(above, []);
    below.get(above)!.push(node);
  }

  const rows = [];
  const stack = (below.get(undefined) ?? []).map((node) => ({ node, above: '', lead: '', next: '' })).reverse();
  for (let item = stack.pop(); item; item = stack.pop()) {
    const { node, above, lead, next } = item;
    const others = node.depends_on.filter((id) => id !== above);
    rows.push(
      `${lead}${label(node)}${others.length > 0 ? ` (${others.length < node.depends_on.length ? 'also ' : ''}after ${others.join(', ')})` : ''}`,
    );
    const trunk = next.slice(0, 3 * DEEPEST);
    for (const [index, child] of (below.get(node.id) ?? []).toReversed().entries()) {
      stack.push({
        node: child,
        above: node.id,
        lead: trunk + (index ? '├─ ' : '└─ '),
        next: trunk + (index ? '│  ' : '   '),
      });
    }
  }
  return rows.join('\n');
}

export function mermaid<T extends Node>(nodes: T[], label: (node: T) => string): string {
  const name = (id: string) => id.replace('-', '_');
  const escape = (text: string) => text.replace(/["#<>&`]/g, (sign) => `#${sign.charCodeAt(0)};`);
  const rows = nodes.flatMap((node) => [
    `${name(node.id)}["${escape(label(node))}"]`,
    ...node.depends_on.map((blocker) => `${name(blocker)} --> ${name(node.id)}`),
    ...(node.parent ? [`${name(node.id)} -.-> ${name(node.parent)}`] : []),
  ]);
  return ['graph TD', ...rows].join('\n  ');
}
