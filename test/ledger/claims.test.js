import { join } from 'node:path';
import { Ledger } from '../../ledger/ledger.js';
import { advanceIssue, claimIssue } from '../../ledger/issues/moves.js';
import { enterProject } from '../../ledger/projects.js';
import { project } from '../support/project.js';

function connect(shop) {
  const ledger = new Ledger(join(shop.env.HIVE_HOME, 'ledger.db'));
  enterProject(ledger, shop.root);
  return ledger;
}

test('of two claimants, one wins', async () => {
  const shop = project();
  const id = await shop.create();
  const claims = ['first', 'second'].map((owner) => claimIssue(connect(shop), id, owner));
  expect(claims.map((issue) => issue?.owner)).toEqual(['first', undefined]);
});

test('a claim checks readiness again', async () => {
  const shop = project();
  const [blocker, blocked, paused] = [await shop.create(), await shop.create(), await shop.create()];
  await shop.call('addDependency', { id: blocked, blocker });
  await shop.call('pause', { id: paused });
  expect([blocked, paused].map((id) => claimIssue(connect(shop), id, 'owner'))).toEqual([undefined, undefined]);
});

test("a workflow's write counts once however often it is repeated, and loses to a cancel", async () => {
  const shop = project();
  const id = await shop.create();
  const ledger = connect(shop);
  const claim = claimIssue(ledger, id, 'owner');
  const hold = (claim) =>
    advanceIssue(ledger, {}, claim, {
      stage: 'review',
      progress: claim.progress,
      because: { kind: 'held', reason: 'Look.' },
    });
  const [held, again] = [hold(claim), hold(claim)];
  expect(again).toEqual(held);
  expect(await shop.events('review')).toHaveLength(1);

  await shop.call('cancelIssue', { id });
  expect(hold(held)).toBeUndefined();
  expect((await shop.show(id)).status).toBe('canceled');
});

test('twenty `hive create` at once, on a new home, lose nothing', async () => {
  const shop = project();
  const created = await Promise.all(Array.from({ length: 20 }, (_, index) => shop.hive('create', `Issue ${index}`)));
  const ids = (issues) => issues.map(({ id }) => id).sort();
  expect(new Set(ids(created)).size).toBe(20);
  expect(ids(await shop.hive('list'))).toEqual(ids(created));
});

test('a ledger of a later release is refused, and left as it is', async () => {
  const shop = project();
  const id = await shop.create();
  const ledger = connect(shop);
  const version = ledger.count('PRAGMA user_version');
  ledger.run('PRAGMA user_version = 99');
  const { exitCode, stderr } = await shop.cli(['list']);
  expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/upgrade/i)]);
  expect(ledger.count('PRAGMA user_version')).toBe(99);

  ledger.run(`PRAGMA user_version = ${version}`);
  expect(await shop.hive('list')).toMatchObject([{ id }]);
});
