import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { failure, raises, says, steps, waitsFor, writesOwnFile } from '../../support/fake-agents.js';
import { fakeProject } from '../../support/fake-project.js';
import { gitProject } from '../../support/git-project.js';
import { afterTest, until } from '../../support/project.js';
import { workflowOf } from '../../support/temporal.js';

const trail = async (shop, id) =>
  (await shop.hive('messages', id)).map(({ type, from, to }) => `${type} ${from}>${to}`);

const specialists = [
  { id: 'api', role: 'specialist', domain: ['api'], instructions: 'Keep the routes stable.' },
  { id: 'ui', role: 'specialist', domain: ['web'] },
];

test("an issue is routed, worked on, failed by the critic, retried, passed and landed, without the critic's edits", async () => {
  const shop = gitProject({
    team: [...specialists, { id: 'sorter', role: 'router' }, { id: 'judge', role: 'critic' }],
    files: { '.hive/roles/critic.md': 'Be strict about names.' },
    roles: {
      router: `result '{"domain": ["API"]}'`,
      critic: `touch by-critic; if grep -q 2 work; then result '{"status": "pass"}'; else result '{"status": "fail", "summary": "It lacks a two."}'; fi`,
    },
  });
  const id = await shop.create('echo $HIVE_ATTEMPT > work');
  await shop.run();

  expect(await trail(shop, id)).toEqual([
    'report sorter>hive',
    'task hive>api',
    'report api>hive',
    'report judge>api',
    'task hive>api',
    'report api>hive',
    'approve judge>hive',
  ]);
  expect(await shop.show(id)).toMatchObject({
    status: 'finalized',
    domain: ['api'],
    attempts: [
      { outcome: 'failure', cause: 'critic', why: expect.stringContaining('capability 1.00') },
      { outcome: 'success' },
    ],
  });
  expect(shop.runs({ agent: 'api', attempt: 2 })[0].prompt).toMatch(/It lacks a two[^]*Keep the routes stable/);
  expect(shop.runs({ role: 'critic' })[0].prompt).toMatch(/\+1[^]*Be strict about names/);
  expect(shop.git('ls-files', 'work', 'by-critic')).toBe('work');
  expect((await shop.hive('messages', id))[1]).toMatchObject({
    priority: 2,
    task: { id, description: 'An issue', context: null, deadline: null },
    status: { state: 'in_progress', blockers: [], result: null },
    metadata: { confidence: null, requires_approval: false },
  });
});

test('a critic that gives no valid answer is not a pass', async () => {
  const shop = gitProject({
    team: [{ id: 'judge', role: 'critic' }],
    roles: { critic: `result '{"status": "lovely"}'` },
  });
  const id = await shop.create();
  expect((await shop.run()).exitCode).toBe(3);
  expect(shop.landed()).toEqual([]);
  expect((await shop.show(id)).waiting_for).toContain('The critic gave no verdict');
});

test('the master takes what nobody covers and what is handed up, and sums up the epic', async () => {
  const shop = fakeProject({
    team: [...specialists, { id: 'boss', role: 'master' }],
    roles: { queen: says({ summary: 'All is well.' }) },
  });
  const parent = await shop.create(undefined, { type: 'epic' });
  const uncovered = await shop.create(writesOwnFile, { domain: 'legal', parent });
  const handsUp = (run) => (run.agent === 'boss' ? writesOwnFile(run) : { status: 'escalate', summary: 'Not mine.' });
  const handedUp = await shop.create(handsUp, { domain: 'web', parent });
  const reports = says({ status: 'success', summary: 'There are three routes.' });
  const research = await shop.create(reports, { type: 'research', domain: 'api', parent });
  expect((await shop.run()).exitCode).toBe(0);

  const agentsOn = (issue) => shop.runs({ issue }).map(({ agent }) => agent);
  expect([uncovered, handedUp, research].map(agentsOn)).toEqual([['boss'], ['ui', 'boss'], ['api']]);
  expect(await trail(shop, handedUp)).toContain('escalate ui>boss');
  expect(await shop.show(research)).toMatchObject({
    status: 'finalized',
    commit: null,
    summary: 'There are three routes.',
  });
  expect(shop.runs({ role: 'queen' })[0].prompt).toContain('There are three routes.');
  expect((await shop.show(parent)).summary).toBe('All is well.');
});

test('a question goes to the master and her channel, and to a person if she cannot answer', async () => {
  const received = [];
  const server = createServer(async (request, response) => response.end(String(received.push(await json(request)))));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close());
  const shop = gitProject({
    team: [
      { id: 'boss', role: 'master', channel: 'webhook', target: `http://127.0.0.1:${server.address().port}/hook` },
    ],
    roles: {
      queen: `if grep -q colour "$PROMPT"; then result '{"answer": "It is BLUE."}'; else result '{"answer": null}'; fi`,
    },
  });
  const asking = (question) =>
    `if grep -q 'It is [A-Z]' "$PROMPT"; then mv draft $HIVE_ISSUE_ID; else touch draft; result '{"status": "blocked", "blockers": ["${question}"]}'; fi`;
  const [easy, hard] = [await shop.create(asking('Which colour?')), await shop.create(asking('Which price?'))];

  const { exitCode, attention } = await shop.run();
  expect([exitCode, shop.landed()]).toEqual([3, [easy]]);
  expect(attention).toEqual([expect.stringContaining('Which price?')]);
  expect(await trail(shop, easy)).toEqual([
    'task hive>worker',
    'question worker>boss',
    'task boss>worker',
    'report worker>hive',
  ]);
  expect(received.map(({ data }) => data.status.blockers[0]).sort()).toEqual(['Which colour?', 'Which price?']);

  await shop.hive('tell', hard, 'It is FREE.');
  await shop.run();
  expect(await shop.show(hard)).toMatchObject({ status: 'finalized', attempts: [{ number: 1 }] });
  expect(JSON.stringify(await shop.events()) + shop.workerLog()).not.toContain('/hook');
});

test('with one reliable and one unreliable agent, later issues go to the reliable one first', async () => {
  const shop = fakeProject({ team: [{ id: 'flaky' }, { id: 'steady' }], settings: { max_agents: 1, max_retries: 0 } });
  const agent = (run) => (run.agent === 'steady' ? writesOwnFile(run) : failure());
  for (let issues = 0; issues < 3; issues++) await shop.create(agent);
  await shop.run();
  expect(shop.runs().map(({ agent }) => agent)).toEqual(['flaky', 'steady', 'steady', 'steady']);
  expect(await shop.hive('agents')).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ id: 'flaky', performance: 1 / 3 }),
      expect.objectContaining({ id: 'steady', performance: 4 / 5 }),
    ]),
  );
});

test('`max_parallel` holds an agent back, and --agent and --model are obeyed', async () => {
  const shop = fakeProject({ team: [{ id: 'one', max_parallel: 1 }, { id: 'other' }] });
  const first = await shop.create(steps(raises('begun'), waitsFor('go'), writesOwnFile), {
    agent: 'one',
    model: 'large',
  });
  const second = await shop.create(writesOwnFile, { agent: 'one' });
  await shop.hive('start');
  await shop.raised('begun');
  const third = await shop.create();
  await shop.reaches(third, 'finalized');
  expect((await shop.show(second)).waiting_for).toContain('max_parallel');
  shop.raise('go');
  for (const id of [first, second]) await shop.reaches(id, 'finalized');
  expect([first, second, third].map((issue) => shop.runs({ issue })[0].agent)).toEqual(['one', 'one', 'other']);
  expect(shop.runs({ issue: first })[0].model).toBe('large');
});

test('when roles compete for a slot, it goes by their shares', async () => {
  const eight = (role) => Array.from({ length: 8 }, (_, index) => ({ id: `${role}-${index}`, role }));
  const shop = fakeProject({
    team: [...eight('collective-intelligence'), ...eight('scout')],
    roles: { 'collective-intelligence': says({ vote: 'yes' }), queen: says({ question: 'Why?' }) },
    settings: { max_agents: 1, role_shares: { 'collective-intelligence': 10, scout: 90 } },
  });
  await shop.create(steps(raises('begun'), waitsFor('go'), writesOwnFile));
  await shop.hive('start');
  await shop.raised('begun');
  const { id } = await shop.call('holdVote', { question: 'Shall we?', rule: 'unanimous', detach: true });
  const plan = await shop.call('makePlan', { goal: 'A goal', detach: true });
  for (const name of [`vote/${id}`, `plan/${plan.id}`]) {
    const workflow = await workflowOf(shop, name);
    await until(async () => (await workflow.describe().catch(() => {}))?.raw.pendingActivities.length === 8);
  }
  shop.raise('go');
  await until(async () => (await shop.call('showVote', { id })).approved);
  // The voters asked first. Once the scouts are done, their share is lent.
  const nextNine = shop.runs().slice(1, 10);
  expect(nextNine.filter(({ role }) => role === 'scout').length).toBeGreaterThanOrEqual(5);
});
