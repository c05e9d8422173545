import fc from 'fast-check';
import { afterRound, swarmName, usualFlock } from '../../domain/swarms/swarm.js';
import { claimedFiles, flockLine, parseLog } from '../../domain/swarms/log.js';
import { holds } from '../support/property.js';

const busy = { round: 1, actions: ['write', 'write'], changedArtifacts: true, steered: false };
const after = (review, config, phase = 'amorphous') =>
  afterRound({ ...busy, ...review }, { ...usualFlock, ...config }, phase);

test('a flock converges when all are idle or nothing changed, but not before it has seen a new direction', () => {
  expect(after({ actions: ['idle', ' Idle'] })).toMatchObject({ by: 'convergence' });
  expect(after({ changedArtifacts: false })).toMatchObject({ by: 'convergence' });
  expect(after({ actions: ['idle', undefined] })).toEqual({ phase: 'amorphous' });
  expect(after({ changedArtifacts: false, steered: true })).toEqual({ phase: 'amorphous' });
  expect(after({ round: 20 })).toMatchObject({ by: 'max_rounds' });
  expect(after({ round: 5000 }, { max_rounds: 0 })).toEqual({ phase: 'amorphous' });
});

test('auto gives each topology a third of the rounds, or less if a round settles, and converges only as a mesh', () => {
  const phasesOf = (review) => {
    const phases = [];
    for (let next = { phase: 'amorphous' }; next.phase;) {
      phases.push(next.phase);
      next = after({ ...review, round: phases.length }, { algorithm: 'auto', max_rounds: 6 }, next.phase);
    }
    return phases.join(' ');
  };
  expect(phasesOf({})).toBe('amorphous amorphous swarm swarm mesh mesh');
  expect(phasesOf({ changedArtifacts: false })).toBe('amorphous swarm mesh');
});

test('any name becomes one safe folder name, which then names itself, or is refused', () => {
  expect(['../../Etc/x', 'My audit!', '调查'].map((name) => swarmName.parse(name))).toEqual([
    'etc-x',
    'my-audit',
    '调查',
  ]);
  expect(swarmName.safeParse('../..').success).toBe(false);
  holds(fc.string({ maxLength: 200, size: 'max' }), (name) => {
    const { data } = swarmName.safeParse(name);
    return data === undefined || (/^\w[\w-]{0,59}$/.test(data) && swarmName.parse(data) === data);
  });
});

test('a log reads the same with a BOM, CRLF and empty lines, and a line that was appended to a torn one is found', () => {
  const log =
    '\ufeff{"Action": "a"}\r\n\r\nnot JSON\n[1]\n{"action": "torn", "res{"action": "b", "result": {"n": 1}}\n{"act';
  expect(parseLog(flockLine, log)).toEqual([{ action: 'a' }, { action: 'b', result: '{"n":1}' }]);
});

test('a file is claimed where it is listed or said to be written, and not where it is only spoken of', () => {
  const said = 'I read lib/cart.js and wrote `a.md`. See environment/b/c.txt. Created 3.5 ideas; saved to d.json';
  expect(claimedFiles(said, ['./e.md'])).toEqual(['e.md', 'a.md', 'b/c.txt', 'd.json']);
});
