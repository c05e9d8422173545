import fc from 'fast-check';
import { firstAttempt, isEmergency, nextStep, retried, switched } from '../../domain/issues/ladder.js';
import { holds } from '../support/property.js';

const ladders = fc.record({
  retries: fc.nat(4),
  switches: fc.nat(4),
  anomalyFailures: fc.nat(5),
  anomalyWindowMs: fc.nat(100),
});

function climb(ladder, gaps) {
  const [failures, steps] = [[], []];
  while (steps.at(-1) !== 'escalate') {
    failures.push((failures.at(-1) ?? 0) + gaps[failures.length]);
    steps.push(nextStep(failures, ladder));
  }
  return steps;
}

test('a ladder is its retries, then its switches, and the anomaly rule can only cut it short', () => {
  holds(ladders, fc.array(fc.nat(80), { minLength: 9 }), (ladder, gaps) => {
    const whole = [...Array(ladder.retries).fill('retry'), ...Array(ladder.switches).fill('switch')];
    expect(climb({ ...ladder, anomalyFailures: 0 }, gaps)).toEqual([...whole, 'escalate']);
    const steps = climb(ladder, gaps).slice(0, -1);
    expect(steps).toEqual(whole.slice(0, steps.length));
  });
});

test('only the latest failures count towards an anomaly', () => {
  const ladder = { retries: 9, switches: 0, anomalyFailures: 3, anomalyWindowMs: 10 };
  expect(nextStep([0, 5, 11], ladder)).toBe('retry');
  expect(nextStep([0, 5, 11, 15], ladder)).toBe('escalate');
});

test('a retry keeps the agent and the worktree, and a switch leaves both', () => {
  const first = { ...firstAttempt(0), agent: 'a' };
  expect(retried(first)).toMatchObject({ attempt: 2, generation: 1, agent: 'a' });
  expect(switched(first)).toEqual({ ...firstAttempt(0), attempt: 2, generation: 2, tried: ['a'] });
});

test.each([
  ['abcab', true],
  ['ababa', false],
  ['abca', false],
  ['ab.cabc', false],
  ['abcab.a', true],
])('the latest outcomes %s, where a dot is a landing, are an emergency: %s', (outcomes, expected) => {
  const recent = [...outcomes].map((issue) => ({ issue, failed: issue !== '.' }));
  expect(isEmergency(recent, 5)).toBe(expected);
  expect(isEmergency(recent, 0)).toBe(false);
});
