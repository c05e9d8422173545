import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { neighbours, roundsToSpread, wiringWarning } from '../../domain/swarms/topology.js';

const folder = process.env.HIVE_TEST_DATA ?? fileURLToPath(new URL('../../../shared/data', import.meta.url));
const file = join(folder, 'neighbours.json');
const withData = existsSync(file) ? test : (name, run) => test.skip(`${name} (skipped: there is no ${file})`, run);

/** Outputs of aws-samples/sample-kiro-flock (Apache-2.0). */
function recordedCases() {
  const data = JSON.parse(readFileSync(file, 'utf8'));
  return ['amorphous', 'mesh', 'swarm'].flatMap((topology) =>
    data[topology].flatMap(({ n, r: usualRadius, recency = [], cases }) =>
      cases.map(({ i, r = usualRadius, k, out, upstreamFaulty = false }) => {
        const activeAt = Array.from({ length: n }, (_, index) => recency[index] ?? null);
        const ours = neighbours(i, activeAt, { topology, radius: r, swarm_k: k });
        return { topology, n, i, r, k, out, ours, upstreamFaulty };
      }),
    ),
  );
}

withData('neighbours agree with every sound case of the original implementation', () => {
  const sound = recordedCases().filter(({ upstreamFaulty }) => !upstreamFaulty);
  expect(sound).toHaveLength(6195);
  expect(sound.filter(({ out, ours }) => out.join() !== ours.join())).toEqual([]);
});

withData('where the original is faulty, neighbours are valid peers, and all of its valid ones are among them', () => {
  const faulty = recordedCases().filter(({ upstreamFaulty }) => upstreamFaulty);
  expect(faulty).toHaveLength(64);
  for (const { n, i, out, ours } of faulty) {
    const isPeer = (other) => other >= 0 && other < n && other !== i;
    expect(ours).toEqual([...new Set(ours)].filter(isPeer));
    expect(ours).toEqual(expect.arrayContaining(out.filter(isPeer)));
    expect(ours).not.toEqual([]);
  }
});

test('a swarm hears the most recently active, ties going to the lower index, and the ring while nobody has a log', () => {
  const wiring = { topology: 'swarm', radius: 1, swarm_k: 2 };
  expect(neighbours(0, [9, 5, null, 7, 5], wiring)).toEqual([1, 3]);
  expect(neighbours(0, [9, null, null, null, null], wiring)).toEqual([1, 4]);
});

test('news gets round a ring within the rounds that status gives, and at most one sooner', () => {
  for (let agents = 1; agents <= 24; agents++) {
    for (let radius = 1; radius <= 5; radius++) {
      const [wiring, nobody] = [{ topology: 'amorphous', radius }, Array(agents).fill(null)];
      let rounds = 0;
      for (let knowing = [0]; knowing.length < agents; rounds++)
        knowing = [...new Set(knowing.flatMap((index) => [index, ...neighbours(index, nobody, wiring)]))];
      expect([rounds, rounds + 1]).toContain(roundsToSpread(agents, wiring));
    }
  }
  expect(roundsToSpread(12, { topology: 'amorphous', radius: 0 })).toBeNull();
});

test('a mesh above 30 and a K that is too small get a warning', () => {
  expect(wiringWarning(30, { topology: 'mesh' })).toBeUndefined();
  expect(wiringWarning(31, { topology: 'mesh' })).toContain('Above 30 agents');
  expect(wiringWarning(9, { topology: 'swarm', swarm_k: 3 })).toBeUndefined();
  expect(wiringWarning(100, { topology: 'swarm', swarm_k: 3 })).toContain('--swarm-k 10');
});
