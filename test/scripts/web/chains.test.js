import { throughEpics } from '../../../domain/issues/graph.js';
import { lineage, longestChain, unmetBlockers } from '../../../scripts/web/page/chains.js';

/** Capitals are epics. */
function graph(issues) {
  const nodes = Object.entries(issues).map(([id, fields]) => {
    return { id, type: /[A-Z]/.test(id) ? 'epic' : 'task', status: 'open', depends_on: [], ...fields };
  });
  const after = throughEpics(nodes);
  return nodes.map((node) => ({ ...node, after: after.get(node.id) }));
}

const twoEpics = {
  A: {},
  a1: { parent: 'A' },
  a2: { parent: 'A', depends_on: ['a1'] },
  B: { depends_on: ['A'] },
  C: { parent: 'B' },
  b1: { parent: 'C' },
  b2: { parent: 'B', depends_on: ['b1'] },
  x: {},
  y: { depends_on: ['x'] },
  z: { depends_on: ['y'] },
};

test("an epic's blockers hold back all that is in it, and the epic waits for its issues", () => {
  const issues = graph(twoEpics);
  expect(Object.fromEntries(unmetBlockers(issues))).toMatchObject({
    A: ['a1', 'a2'],
    a1: [],
    b1: ['A'],
    b2: ['b1', 'A'],
    B: ['C', 'b2'],
  });
  expect([...lineage(issues, 'b1')].sort()).toEqual(['A', 'B', 'C', 'a1', 'a2', 'b1', 'b2']);
});

test('the longest chain runs through epics, and counts neither them nor what has ended', () => {
  expect(longestChain(graph(twoEpics))).toEqual({ ids: ['a1', 'a2', 'A', 'b1', 'b2'], length: 4 });
  const ended = Object.fromEntries(['A', 'a1', 'a2'].map((id) => [id, { ...twoEpics[id], status: 'finalized' }]));
  const later = graph({ ...twoEpics, ...ended });
  expect([longestChain(later).ids, unmetBlockers(later).get('b1')]).toEqual([['x', 'y', 'z'], []]);
  expect(longestChain(graph({ A: {}, a1: { parent: 'A' } })).ids).toEqual([]);
});
