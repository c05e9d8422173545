import fc from 'fast-check';
import { admit } from '../../domain/issues/admission.js';
import { hasEnded, waitsForPerson } from '../../domain/issues/issue.js';
import { transition } from '../../domain/issues/transition.js';
import { whyWaiting } from '../../domain/issues/waiting.js';
import { holds } from '../support/property.js';
import { filed, lives } from './issue-life.js';

const calm = {
  ...{ project: 'shop', target: 'main', paused: false, dispatching: true, mode: 'hierarchical', holds: [] },
  ...{ slots: 2, reviews: 0, maxReviews: 10, queued: 0, redCommits: {}, earlyStarts: { isOn: false } },
};
const hold = (key) => ({ key, reason: key, person: true });
const troubles = fc.subarray([
  ...[{ paused: true }, { dispatching: false }, { mode: 'emergency' }, { reviews: 10 }, { queued: 9 }],
  { overBudget: hold('budget') },
  ...['disk', 'set-up', 'landing', 'red target', 'fault shop/issue/h-1 claim'].map((key) => ({ holds: [hold(key)] })),
]);
const hiveWith = (changes) => Object.assign({ ...calm }, ...changes);
const hives = troubles.map(hiveWith);
const blockers = [{ id: 'h-2', status: 'open' }];
const statesOf = (life) => life.map(({ before }) => before);
const canWait = ({ status, entry }) => !hasEnded(status) && !entry?.landing;

test('an issue with a blocker waits at every stage up to landing, whatever the hive is doing', () => {
  holds(lives, hives, (life, hive) =>
    statesOf(life)
      .filter(canWait)
      .every((issue) => whyWaiting({ ...issue, blockers }, hive) !== undefined),
  );
});

test('in a calm hive an issue waits only if it is paused or needs a person', () => {
  holds(lives, (life) =>
    statesOf(life).every(
      (issue) =>
        (whyWaiting(issue, calm) !== undefined) === (canWait(issue) && (issue.paused || waitsForPerson(issue.stage))),
    ),
  );
});

test('nothing goes on in a hive that is paused or stopped, except a train that is landing', () => {
  holds(lives, hives, fc.constantFrom({ paused: true }, { dispatching: false }), (life, hive, stop) =>
    statesOf(life)
      .filter(canWait)
      .every((issue) => whyWaiting(issue, { ...hive, ...stop })?.person === true),
  );
});

test('dispatch starts exactly the issues that the claim then accepts, and gives the same reason for the others', () => {
  const agent = { id: 'a', role: 'worker', domain: [] };
  const capacity = {
    freeSlots: 1,
    team: { named: [agent], standIns: [] },
    agents: [{ agent, running: 0 }],
    asking: [],
    unlanded: [],
  };
  const issues = fc.record({ priority: fc.nat(2), paused: fc.boolean(), blockers: fc.subarray(blockers) });
  holds(issues, hives, (fields, hive) => {
    const issue = { ...filed, role: 'worker', domain: [], ...fields };
    const wait = whyWaiting(issue, hive);
    const { start, waits } = admit([issue], hive, capacity);
    const { changes } = transition(issue, { by: 'hive', kind: 'claim', owner: 'first', admittedAt: 0, wait }, 0);
    expect([start.length, waits.get(issue.id)]).toEqual([changes.owner ? 1 : 0, wait]);
  });
});

test('trouble with one branch, or a fault in one workflow, holds back nothing else', () => {
  const others = ['set-up next', 'landing next', 'red target next', 'fault shop/issue/h-2 claim'].map(hold);
  holds(lives, (life) =>
    statesOf(life).every(
      (issue) => whyWaiting(issue, { ...calm, holds: others })?.reason === whyWaiting(issue, calm)?.reason,
    ),
  );
  expect(whyWaiting({ ...filed, base: 'next' }, { ...calm, holds: others }).reason).toBe('set-up next');
});
