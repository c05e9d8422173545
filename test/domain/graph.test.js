import fc from 'fast-check';
import { chainsBehind, criticalPath, findCycle, strategyOf, waves } from '../../domain/issues/graph.js';
import { holds } from '../support/property.js';

/** `c:ab` is a node c that depends on a and b. */
const graph = (text) => text.split(' ').map((node) => ({ id: node[0], depends_on: [...node.slice(2)] }));

const anyGraph = fc
  .array(fc.uniqueArray(fc.nat(7), { maxLength: 2 }), { minLength: 8, maxLength: 8 })
  .map((all) => all.map((blockers, id) => ({ id: String(id), depends_on: blockers.map(String) })));

test('a cycle is found exactly where the nodes cannot be ordered, and is a real path', () => {
  holds(anyGraph, (nodes) => {
    const cycle = findCycle(nodes);
    expect(cycle === undefined).toBe(waves(nodes).flat().length === nodes.length);
    expect(cycle?.at(-1)).toBe(cycle?.[0]);
    cycle?.slice(1).forEach((id, index) => expect(nodes[cycle[index]].depends_on).toContain(id));
  });
});

test('an issue cannot wait for its own epic', () => {
  expect(findCycle([...graph('e'), { id: 'a', depends_on: ['e'], parent: 'e' }])).toEqual(
    expect.arrayContaining(['a', 'e']),
  );
  expect(findCycle([...graph('e b:e'), { id: 'a', depends_on: [], parent: 'e' }])).toBeUndefined();
});

test('a chain of 50,000 does not overflow the stack', () => {
  const chain = Array.from({ length: 50_000 }, (_, id) => ({ id: `${id}`, depends_on: [`${id + 1}`] }));
  expect(findCycle(chain)).toBeUndefined();
  expect(criticalPath(chain, () => 1)).toHaveLength(50_000);
});

test.each([
  ['a b:a c:b', 'sequential'],
  ['a b c', 'parallel'],
  ['a b:a c d:c', 'pipeline'],
  ['a b:a c:a d:bc', 'fan-out-fan-in'],
  ['a b:a c:a d', 'hybrid'],
])('%s is %s', (text, strategy) => expect(strategyOf(graph(text))).toBe(strategy));

test('the critical path is the heaviest, not the longest', () => {
  expect(criticalPath(graph('a b:a c d:bc'), ({ id }) => (id === 'c' ? 5 : 1))).toEqual(['c', 'd']);
});

test('the chain behind an issue is the longest that waits for it, through epics too, and counts no epic', () => {
  const inEpic = (parent, text) => graph(text).map((node) => ({ ...node, parent }));
  const nodes = [...graph('a b:a c:ab e:a z:e'), ...inEpic('e', 'x y:x')];
  expect(Object.fromEntries(chainsBehind(nodes))).toEqual({ a: 3, b: 1, c: 0, e: 1, x: 2, y: 1, z: 0 });
});
