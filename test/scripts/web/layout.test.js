import fc from 'fast-check';
import { BOX, layOut } from '../../../scripts/web/page/layout.js';

const graphOf = (picks) =>
  picks.map((blockers, n) => ({
    id: `n${n}`,
    depends_on: n ? [...new Set(blockers.map((m) => `n${m % n}`))] : ['elsewhere'],
  }));

test.each([
  ['small groups', { maxLength: 20, size: 'max' }, 30],
  ['groups too large for dagre', { minLength: 400, maxLength: 400 }, 3],
])('in %s, no boxes overlap and every blocker is left of its dependent', (_name, size, numRuns) => {
  const graphs = fc.array(fc.array(fc.nat(), { maxLength: 3 }), size).map(graphOf);
  fc.assert(
    fc.property(graphs, (nodes) => {
      const { boxes, edges } = layOut(nodes, 1000);
      const all = [...boxes.values()];
      const overlap = (a, b) => a !== b && Math.abs(a.x - b.x) < BOX.width && Math.abs(a.y - b.y) < BOX.height;
      expect(all.length).toBe(nodes.length);
      expect(all.filter((a) => all.some((b) => overlap(a, b)))).toEqual([]);
      expect(edges.length).toBe(nodes.slice(1).flatMap(({ depends_on }) => depends_on).length);
      expect(edges.filter(({ from, to }) => !(boxes.get(from).x + BOX.width < boxes.get(to).x))).toEqual([]);
    }),
    { numRuns },
  );
});
