import { fails, writes, writesOwnFile } from '../../support/fake-agents.js';
import { fakeProject } from '../../support/fake-project.js';
import { gitProject } from '../../support/git-project.js';
import { NO_LADDER, until } from '../../support/project.js';

test('with an agent that always fails, the hive is in emergency before 10 of 50 issues are touched, and starts only critical ones', async () => {
  const shop = fakeProject({
    settings: { emergency_failure_threshold: 5, anomaly_failure_threshold: 3 },
    roles: { worker: fails() },
  });
  await shop.call('importIssues', { issues: Array.from({ length: 50 }, () => ({ title: 'Doomed' })) });
  expect(await shop.run()).toMatchObject({ exitCode: 3, mode: 'emergency' });
  expect(new Set(shop.runs().map(({ issue }) => issue)).size).toBeLessThan(10);

  shop.setRole('worker', writesOwnFile);
  const urgent = await shop.create(writesOwnFile, { priority: 'critical' });
  await shop.hive('start');
  await shop.run();
  expect(shop.landed()).toEqual([urgent]);
  await shop.hive('mode', 'hierarchical');
  await until(() => shop.landed().length > 1);
});

test('failures with finished work between them are no emergency, though that work waits for review', async () => {
  const settings = {
    emergency_failure_threshold: 3,
    merge_queue_enabled: false,
    max_agents: 1,
    max_retries: 0,
    max_agent_switches: 0,
  };
  const shop = fakeProject({ settings });
  for (const agent of [fails(), fails(), writesOwnFile, fails()]) await shop.create(agent);
  expect(await shop.run()).toMatchObject({ mode: 'hierarchical', counts: { escalated: 3, done: 1 } });
});

test('the retries of a few hopeless issues are no emergency, so the next issue starts', async () => {
  const shop = fakeProject({ settings: { emergency_failure_threshold: 5, max_retries: 0, max_agent_switches: 0 } });
  await shop.hive('start');
  const hopeless = [];
  for (let round = 0; round < 3; round++) {
    hopeless.push(await shop.create(fails()));
    await shop.reaches(hopeless.at(-1), 'escalated');
    await shop.land();
  }
  for (const id of [...hopeless, ...hopeless]) {
    await shop.hive('retry', id);
    await shop.reaches(id, 'escalated');
  }
  await shop.create();
  expect(await shop.run()).toMatchObject({ mode: 'hierarchical', counts: { escalated: 3, finalized: 4 } });
});

test('work that breaks a protecting directive does not land, and its agent is rebellious until its next clean run', async () => {
  const shop = fakeProject({ settings: NO_LADDER });
  const { id: directive } = await shop.hive('direct', 'Leave the safe alone.', '--protect', 'safe/**');
  const id = await shop.create(writes({ 'safe/key': '' }));
  await shop.run();
  expect(shop.landed()).toEqual([]);
  expect((await shop.show(id)).attempts).toMatchObject([
    { cause: 'directive', summary: expect.stringContaining('safe/key') },
  ]);
  expect(await shop.hive('report', '--now')).toMatchObject({
    compliance: { rebellious: ['worker'] },
    coherence_score: 0,
  });

  await shop.hive('direct', '--revoke', directive);
  await shop.hive('retry', id);
  await shop.run();
  expect(shop.landed()).toEqual([id]);
  expect((await shop.hive('report', '--now')).compliance.rebellious).toEqual([]);
});

test('directives reach the agents that they address, in order of rank, and those that are running', async () => {
  const shop = gitProject({ team: [{ id: 'a' }, { id: 'b' }] });
  for (const args of [
    ['Earlier.'],
    ['Later.', '--to', 'specialist'],
    ['Urgent.', '--priority', 'high'],
    ['For b.', '--to', 'b'],
  ])
    await shop.hive('direct', ...args);
  const id = await shop.create('raise begun; await go; touch work', { agent: 'a' });
  await shop.hive('start');
  await shop.raised('begun');
  await shop.hive('direct', 'Breaking news.', '--to', 'a');
  shop.raise('go');
  await shop.reaches(id, 'finalized');
  const [first, second] = shop.runs();
  expect(first.prompt).toContain('- Urgent.\n- Later.\n- Earlier.\n\n');
  expect(second.prompt).toContain('A new standing order: Breaking news.');
});
