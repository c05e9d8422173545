import { fails, waitsFor, writesOwnFile } from '../../support/fake-agents.js';
import { fakeProject } from '../../support/fake-project.js';
import { until } from '../../support/project.js';
import { temporalOf } from '../../support/temporal.js';

const reportWith = (shop, holds, now) => until(async () => [await shop.call('report', { now })].find(holds));

const many = (issues, fields) => ({
  issues: Array.from({ length: issues }, () => ({ title: 'One of many', ...fields })),
});

test('the schedule fires by itself, the report follows the hive into a crisis, and it pauses with nothing to do', async () => {
  const shop = fakeProject({
    settings: { report_interval: '1s', emergency_failure_threshold: 3, max_retries: 0, max_agent_switches: 0 },
  });
  const waiting = await shop.create(waitsFor('never'));
  const { project: name } = await shop.hive('start');
  const temporal = await temporalOf(shop);
  const schedule = temporal.schedule.getHandle(`${name}/report`);
  const describe = () => schedule.describe().catch(() => undefined);

  const busy = await reportWith(shop, ({ utilization }) => utilization > 0);
  expect(busy).toMatchObject({ objectives_pending: 1, utilization: 0.333, coherence_score: 1, alerts: [] });
  const { action } = await until(async () => (await describe())?.info.recentActions.at(-1));
  expect(await temporal.workflow.getHandle(action.workflow.workflowId).result()).toMatchObject({
    objectives_pending: 1,
  });
  expect((await describe()).policies).toMatchObject({ catchupWindow: 10_000, overlap: 'SKIP' });

  const failing = [await shop.create(fails())];
  const degraded = await reportWith(shop, ({ alerts }) => alerts.length > 0);
  expect(degraded).toMatchObject({
    state: 'degraded',
    swarm_efficiency: 0,
    bottlenecks: expect.arrayContaining(['1 of the last 1 attempt failed.']),
  });
  expect(degraded.recommendations).toEqual(degraded.recommendations.map(() => expect.stringContaining('`hive ')));

  failing.push(await shop.create(fails()), await shop.create(fails()));
  await reportWith(shop, ({ state }) => state === 'crisis');

  for (const id of [waiting, ...failing]) await shop.call('cancelIssue', { id });
  await until(async () => (await describe()).state.paused);
  await shop.create(waitsFor('never'));
  await until(async () => !(await describe()).state.paused);
  await shop.hive('stop');
  expect((await describe()).state.paused).toBe(true);
});

test('a hive with a short queue is operational, and more than 10 ready issues in a domain are a bottleneck', async () => {
  const shop = fakeProject();
  await shop.call('importIssues', many(10, { domain: 'api' }));
  expect(await shop.hive('report', '--now')).toMatchObject({ state: 'operational', bottlenecks: [] });
  await shop.create(writesOwnFile, { domain: 'api' });
  expect(await shop.hive('report', '--now')).toMatchObject({
    state: 'degraded',
    bottlenecks: ['11 ready issues wait in the domain api.'],
  });
});

test('more than 10 issues at the refinery are a bottleneck', async () => {
  const shop = fakeProject({ settings: { max_agents: 4 } });
  await shop.call('importIssues', many(11));
  await shop.startHeld();
  await until(async () => (await shop.call('status')).at_refinery === 11);
  expect((await shop.hive('report', '--now')).bottlenecks).toContain('11 issues wait at the refinery.');
});
