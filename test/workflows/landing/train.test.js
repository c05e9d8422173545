import { join } from 'node:path';
import { writes, writesOwnFile } from '../../support/fake-agents.js';
import { fakeProject } from '../../support/fake-project.js';
import { gitProject } from '../../support/git-project.js';
import { NO_LADDER, put, until } from '../../support/project.js';

/** Files an issue for each agent, and waits until all are at the refinery. */
async function fill(shop, agents) {
  const ids = [];
  for (const agent of agents) ids.push(await shop.create(agent));
  await until(async () => (await shop.call('status')).at_refinery === ids.length);
  return ids;
}

const adds = (path) => writes({ [path]: '' });
const tested = (shop) => shop.repository.testRuns.map(({ commit }) => commit);

test('40 good issues that wait together need one test run and no model, and land oldest first', async () => {
  const shop = fakeProject({ settings: { max_agents: 10 } });
  await shop.startHeld();
  await fill(shop, Array(40).fill(writesOwnFile));
  const queued = (await shop.events('queued')).map(({ issue }) => issue);
  const start = shop.repository.tip;
  shop.release();

  expect((await shop.run()).exitCode).toBe(0);
  expect(shop.landed()).toEqual(queued);
  expect(tested(shop)).toEqual([start, shop.repository.tip]);
  expect(shop.runs({ role: 'refinery' })).toEqual([]);
});

test('an issue that is finished while the train is being stacked is tested with it', async () => {
  const shop = gitProject();
  const slowSigner = `#!/bin/sh
touch "$TEST_DIR/flags/stacking"; until [ -e "$TEST_DIR/flags/go" ]; do sleep 0.05; done
cat > /dev/null; echo signed; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2`;
  put(join(shop.dir, 'sign'), slowSigner, 0o755);
  shop.git('config', 'gpg.program', join(shop.dir, 'sign'));
  shop.git('config', 'commit.gpgSign', 'true');
  await shop.hive('start');
  const first = await shop.create();
  await shop.raised('stacking');
  const [late] = await shop.queue('');
  shop.raise('go');

  await shop.reaches(late, 'finalized');
  expect((await shop.events('tested')).map(({ data }) => data.issues)).toEqual([[], [first, late]]);
});

test('one bad issue among 32 needs at most 10 test runs, and the other 31 land', async () => {
  const shop = fakeProject({ settings: { max_agents: 8, ...NO_LADDER } });
  await shop.startHeld();
  const ids = await fill(shop, Array(32).fill(writesOwnFile).with(20, adds('bad')));
  shop.release();

  await shop.run();
  expect(shop.landed().sort()).toEqual(ids.toSpliced(20, 1).sort());
  expect((await shop.show(ids[20])).status).toBe('escalated');
  expect(tested(shop).slice(1).length).toBeLessThanOrEqual(10);
  expect(shop.movesUntested()).toEqual([]);
});

test('of two changes that pass alone and fail together, the older lands', async () => {
  const shop = fakeProject({ whyRed: (files) => 'a' in files && 'b' in files && 'a and b clash', settings: NO_LADDER });
  await shop.startHeld();
  const [a, b, c] = await shop.queue(adds('a'), adds('b'), adds('c'));
  shop.release();

  await shop.run();
  expect(shop.landed()).toEqual([a, c]);
  expect((await shop.show(b)).waiting_for).toContain('The tests fail with it on top of main.');
  // The runs that docs/refinery.md follows.
  const runs = (await shop.events('tested')).map(({ data }) => [data.passed, ...data.issues]);
  expect(runs).toEqual([[true], [false, a, b, c], [true, a], [false, a, b], [false, a, b], [true, c]]);
  expect(shop.movesUntested()).toEqual([]);
});

test('nobody is blamed for a single red run, and neither is the target', async () => {
  const shop = fakeProject({ whyRed: (_files, number) => [1, 3, 6].includes(number) && 'A flake.' });
  await shop.startHeld();
  const ids = await shop.queue(writesOwnFile, writesOwnFile);
  shop.release();
  await shop.reaches(ids[1], 'finalized');
  ids.push((await shop.land()).id);

  expect(shop.landed()).toEqual(ids);
  expect((await shop.events('tested')).filter(({ data }) => !data.passed)).toHaveLength(3);
  expect([...(await shop.events('sent_back')), ...(await shop.events('needs_person'))]).toEqual([]);
  expect(shop.movesUntested()).toEqual([]);
});

test('an issue that is canceled while its batch is tested does not land, and the rest do', async () => {
  const shop = fakeProject();
  await shop.startHeld();
  const [a, b, c] = await shop.queue(adds('a'), adds('b'), adds('c'));
  expect(await shop.hive('merges')).toMatchObject([a, b, c].map((id) => ({ id, state: 'queued' })));
  shop.hold((files) => 'b' in files);
  await shop.held();
  const merges = await shop.hive('merges');
  await shop.hive('cancel', b);
  shop.release();

  await shop.run();
  const batch = { state: 'testing', batch: tested(shop)[1], age_seconds: expect.any(Number) };
  expect(merges).toMatchObject([batch, batch, batch]);
  expect(shop.landed()).toEqual([a, c]);
  expect(Object.keys(shop.files)).toEqual(['a', 'c']);
  expect(shop.movesUntested()).toEqual([]);
});

test('a red target is reported, nobody is blamed, and a critical issue that mends it lands', async () => {
  const shop = fakeProject({ files: { 'bad-old': '', list: 'old\n' } });
  await shop.startHeld();
  const [bystander] = await shop.queue(writes({ list: 'bystander' }));
  shop.release();
  expect(await shop.asks('main is red')).toContain('found bad-old');
  const later = await shop.create();
  expect((await shop.run()).exitCode).toBe(3);
  expect(shop.runs({ issue: later })).toEqual([]);
  expect(await shop.hive('merges')).toMatchObject([{ state: 'waiting', reason: expect.stringContaining('is red') }]);

  // The cure conflicts with work that waits ahead of it.
  shop.setRole('refinery', writes({ list: 'both' }));
  const cure = await shop.create(writes({ 'bad-old': undefined, list: 'cure' }), { priority: 'critical' });
  expect(await shop.run()).toMatchObject({ exitCode: 0, attention: [] });
  expect(shop.landed()[0]).toBe(cure);
  expect(shop.landed()).toHaveLength(3);
  expect(await shop.events('attempt_failed')).toEqual([]);
  expect(shop.runs({ role: 'refinery' }).map(({ issue }) => issue)).toEqual([bystander]);
  expect(shop.movesUntested()).toEqual([]);
});

test('a target that the user breaks under way is found out, and work goes on once they mend it', async () => {
  const shop = fakeProject();
  await shop.hive('start');
  await shop.land();
  shop.repository.commit({ 'bad-slip': '' });
  const id = await shop.create();
  await shop.asks('main is red');
  shop.repository.commit({ 'bad-slip': undefined });

  await shop.reaches(id, 'finalized');
  expect(await shop.events('sent_back')).toEqual([]);
  expect((await shop.call('status')).attention).toEqual([]);
});
