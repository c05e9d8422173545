import { raises, says, steps, waitsFor, writes, writesOwnFile } from '../../support/fake-agents.js';
import { fakeProject } from '../../support/fake-project.js';
import { until } from '../../support/project.js';
import { signalUntilContinued, workflowOf } from '../../support/temporal.js';

test("a dependent starts from its blocker's commit, and is told its summary and what was canceled", async () => {
  const shop = fakeProject();
  const base = await shop.create(
    steps(writes({ base: 'laid' }), says({ status: 'success', summary: 'Laid the base.' })),
  );
  const dropped = await shop.create(writesOwnFile, { title: 'Dropped' });
  const top = await shop.create(({ files }) => void (files.top = files.base), { depends_on: [base, dropped] });
  expect((await shop.hive('cancel', dropped)).freed).toEqual([]);

  expect((await shop.run()).exitCode).toBe(0);
  expect(shop.landed()).toEqual([base, top]);
  expect(shop.files.top).toBe('laid');
  const [{ prompt }] = shop.runs({ issue: top });
  expect(prompt).toContain('Laid the base.');
  expect(prompt).toContain(`${dropped}, "Dropped", was canceled`);
  expect((await shop.show(top)).commit).toBe(shop.repository.tip);
});

test('issues start by priority, then age', async () => {
  const shop = fakeProject({ settings: { max_agents: 1 } });
  const ids = [];
  for (const priority of [3, 'high', 2, 'critical', 1]) ids.push(await shop.create(writesOwnFile, { priority }));
  await shop.run();
  expect(shop.runs().map(({ issue }) => ids.indexOf(issue))).toEqual([3, 1, 4, 2, 0]);
});

test('agents work side by side, up to max_agents', async () => {
  const shop = fakeProject({ settings: { max_agents: 2 } });
  const ids = [];
  for (const name of ['a', 'b', 'c']) ids.push(await shop.create(steps(raises(name), waitsFor('go'), writesOwnFile)));
  await shop.hive('start');
  await Promise.all([shop.raised('a'), shop.raised('b')]);
  expect((await shop.show(ids[2])).waiting_for).toBe('Every slot is taken.');
  expect((await shop.hive('status')).agents).toHaveLength(2);
  shop.raise('go');
  await until(() => shop.landed().length === 3);
});

test('an epic finalizes when its children have ended, and what depends on it waits for that', async () => {
  const shop = fakeProject();
  const epic = await shop.create(undefined, { type: 'epic' });
  const after = await shop.create(writesOwnFile, { depends_on: epic, priority: 0 });
  const child = () => shop.create(writesOwnFile, { parent: epic });
  const children = [await child(), await child()];
  await shop.run();
  expect(shop.landed().slice(0, 2).sort()).toEqual(children.sort());
  expect(shop.landed()[2]).toBe(after);
  expect((await shop.show(epic)).status).toBe('finalized');
});

test('dispatch and the refinery continue as new, and work goes on', async () => {
  const shop = fakeProject();
  await shop.hive('start');
  await shop.land();
  for (const name of ['dispatch', 'refinery']) {
    const workflow = await workflowOf(shop, name);
    const runId = await signalUntilContinued(workflow);
    const { status } = await workflow.client.getHandle(workflow.workflowId, runId).describe();
    expect(status.name).toBe('CONTINUED_AS_NEW');
  }
  await shop.land();
  expect(await (await workflowOf(shop, 'refinery')).query('state')).toHaveProperty('doing');
});
