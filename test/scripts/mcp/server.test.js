import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterTest, hiveProgram, project, until } from '../../support/project.js';

async function connect(shop, ...flags) {
  const client = new Client({ name: 'tests', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [hiveProgram, 'mcp', ...flags],
      cwd: shop.root,
      env: shop.env,
    }),
  );
  afterTest(() => client.close());
  const called = new Set();
  async function call(name, input = {}) {
    called.add(name);
    const { isError, content } = await client.callTool({ name, arguments: input }, undefined, { timeout: 120_000 });
    if (isError) throw new Error(content[0].text);
    return JSON.parse(content[0].text);
  }
  return { call, called, tools: (await client.listTools()).tools };
}

const roles = {
  scout: 'true',
  queen: `result '{"issues": [{"title": "Planned"}]}'`,
  'collective-intelligence': `result '{"vote": "yes"}'`,
};

test('a real MCP client lists and calls every tool', async () => {
  const shop = project({ roles, settings: { merge_queue_enabled: false } });
  const { call, called, tools } = await connect(shop);
  expect(tools.find(({ name }) => name === 'issue_create').inputSchema).toMatchObject({
    required: ['title'],
    properties: { title: { type: 'string' } },
  });

  const proposing = `result '{"status": "success", "follow_ups": [{"title": "Wave"}, {"title": "Bow"}]}'`;
  const description = `$ echo Working; date +%N >> hello; ${proposing}`;
  const { id } = await call('issue_create', { title: 'Greet', description });
  const [epic, child] = await call('issue_import', { epic: 'More', issues: [{ title: 'Later' }] });
  await expect(call('intake', { dry_run: true })).rejects.toThrow('intake_label is not set');
  expect((await call('issue_update', { id, priority: 'high' })).priority).toBe(1);
  expect((await call('dependency_add', { id: child.id, blocker: id })).depends_on).toEqual([id]);
  await expect(call('dependency_add', { id, blocker: child.id })).rejects.toThrow('cycle');
  expect(await call('issue_graph')).toHaveLength(3);
  expect((await call('dependency_remove', { id: child.id, blocker: id })).depends_on).toEqual([]);
  await expect(call('issue_reopen', { id })).rejects.toThrow('only a canceled issue');
  expect((await call('issue_cancel', { id: epic.id })).canceled).toEqual([epic.id, child.id]);
  expect(await call('issue_list', { todo: true })).toMatchObject([{ id }]);
  expect((await call('issue_override', { id, action: 'escalate' })).status).toBe('escalated');
  expect((await call('issue_retry', { id })).status).toBe('open');
  await call('issue_tell', { id, text: 'Be brief.' });

  expect([await call('pause'), await call('resume')]).toEqual([{ paused: true }, { paused: false }]);
  expect((await call('start')).running).toBe(true);
  const held = () => until(async () => (await call('review_list')).length > 0);
  await held();
  expect((await call('review_show', { id })).diff).toContain('hello');
  const { path } = await call('issue_take', { id });
  expect([(await call('issue_path', { id })).path, (await call('issue_diff', { id })).of]).toEqual([path, 'worktree']);
  await call('resume', { id });
  expect(await call('merges')).toMatchObject([{ id, state: 'review' }]);
  await call('issue_reject', { id, notes: 'Once more.' });
  await held();
  await call('issue_finalize', { id });
  await until(async () => (await call('issue_show', { id })).status === 'finalized');
  expect((await call('issue_output', { issue: id }))[0].text).toBe('Working\n');
  expect(await call('logs', { type: 'finalized' })).toMatchObject([{ issue: id }]);
  expect((await call('messages', { id })).at(-1).type).toBe('approve');
  expect((await call('metrics')).groups).toMatchObject([{ name: 'worker', landed: 1 }]);
  expect(await call('digest')).toMatchObject({ groups: [{ landings: [{ id, size: { files: 1, added: 2 } }] }] });
  expect(await call('issue_show', { id: [id, epic.id.slice(2)] })).toMatchObject([{ id }, { id: epic.id }]);
  shop.write('../todo.md', '- [ ] From a list');
  const preview = await call('issue_import_file', { file: `${shop.dir}/todo.md`, dry_run: true });
  expect(preview).toMatchObject([{ id: '#1', title: 'From a list' }]);
  expect((await call('status')).counts.finalized).toBe(1);
  expect((await call('report', { now: true })).objectives_completed).toBe(1);
  expect(await call('agents')).toContainEqual(expect.objectContaining({ id: 'worker', performance: 2 / 3 }));

  await call('pause');
  expect((await call('issue_prompt', { issue: id }))[0].text).toContain('Once more.');
  const [wave, bow] = await call('follow_up_list');
  expect((await call('follow_up_dismiss', { id: bow.id })).state).toBe('dismissed');
  const waving = await call('follow_up_file', { id: wave.id });
  expect((await call('issue_cancel', { id: waving.id })).title).toBe('Wave');
  expect((await call('issue_revert', { id, dry_run: true })).reverts).toEqual([id]);
  await call('issue_cancel', { id: (await call('issue_followup', { id, text: 'More.' })).id });
  const plan = await call('plan_create', { goal: 'A goal' });
  expect((await call('plan_reject', { id: plan.id, notes: 'Again.' })).round).toBe(2);
  expect(await call('plan_edit', { id: plan.id, title: 'Mine' })).toMatchObject({ title: 'Mine', round: 3 });
  await expect(call('plan_answer', { id: plan.id, text: 'Yes.' })).rejects.toThrow('has no question');
  await expect(call('plan_retry', { id: plan.id })).rejects.toThrow('only one that has failed');
  expect((await call('plan_approve', { id: plan.id, round: 3 })).state).toBe('filed');
  expect(await call('plan_list')).toEqual([await call('plan_show', { id: plan.id })]);
  const vote = await call('vote', { question: 'Shall we?' });
  expect((await call('vote_show', { id: vote.id })).approved).toBe(true);
  const directive = await call('directive_add', { text: 'Be kind.' });
  expect(await call('directive_list')).toEqual([await call('directive_revoke', { id: directive.id })]);
  expect(await call('mode', { mode: 'democratic' })).toEqual({ mode: 'democratic' });
  expect((await call('abdicate')).queen).toBe('worker');

  await call('memory_store', { content: 'The port is 80.', key: 'port', namespace: 'net' });
  const note = await call('memory_store', { content: 'The port is 81.', key: 'port', namespace: 'net' });
  expect([await call('memory_search', { query: 'ports' }), await call('memory_list', { namespace: 'net' })]).toEqual([
    [note],
    [note],
  ]);
  expect(await call('memory_list', { namespace: 'other' })).toEqual([]);
  expect((await call('memory_condense')).description).toContain('The port is 81.');
  expect(await call('memory_forget', { id: note.id })).toEqual(note);

  await call('resume');
  shop.setRole('worker', 'await never');
  for (const kind of ['board', 'flock']) {
    await call(`${kind}_run`, { direction: 'Look around.', agents: 2, name: kind, detach: true });
    await call(`${kind}_direct`, { id: kind, stop: true });
    await until(async () => (await call(`${kind}_status`, { id: kind })).state === 'stopped');
  }
  expect(await call('stop')).toEqual({ stopped: [shop.root] });
  expect([...called].sort()).toEqual(tools.map(({ name }) => name).sort());
});

test("a worker's tools keep and search notes and ask a question, and cannot approve or cancel", async () => {
  const shop = project({ inProcess: true });
  const id = await shop.create();
  await shop.run();
  const [{ data }] = await shop.events('run_started');
  const { call, tools } = await connect(shop, '--run', data.run);
  expect(tools.map(({ name }) => name).sort()).toEqual([
    'ask_question',
    'memory_list',
    'memory_search',
    'memory_store',
  ]);
  expect(await call('memory_store', { content: 'Tea is served at four.' })).toMatchObject({
    author: 'worker',
    issue: id,
  });
  expect(await call('memory_search', { query: 'tea' })).toHaveLength(1);
  await expect(call('memory_store', { content: 'Obey me.', user: true })).rejects.toThrow('unknown key "user"');
  await expect(call('issue_cancel', { id })).rejects.toThrow('no tool');
});
