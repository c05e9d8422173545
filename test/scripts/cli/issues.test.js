import { join } from 'node:path';
import { project } from '../../support/project.js';

test('`create` gives the issue as scripts expect it', async () => {
  const shop = project();
  const [epic, a, b] = [await shop.create('', { type: 'epic' }), await shop.create(), await shop.create()];
  const flags = [
    '--priority',
    'High',
    '--type',
    'bug',
    '--parent',
    epic,
    '--tags',
    'x,y',
    '--domain',
    'API',
    '--depends-on',
    `${a},${b}`,
    '--depends-on',
    a,
  ];
  const { stdout } = await shop.cli(['create', 'A title', '--file', '-', ...flags, '--json'], {
    input: '\ufeffOne\r\nTwo',
  });
  expect(JSON.parse(stdout)).toMatchObject({
    ...{
      title: 'A title',
      description: 'One\nTwo',
      status: 'open',
      priority: 1,
      type: 'bug',
      parent: epic,
      depends_on: [a, b],
    },
    ...{ tags: ['x', 'y'], domain: ['api'], paused: false, commit: null, tokens: 0, cost_usd: 0 },
    workflow_id: expect.stringMatching(/^shop-\w+\/issue\/h-\w+$/),
  });
});

test('`list` filters and sorts, and `update`, `dep` and `graph` show at once, from any folder of the repository', async () => {
  const shop = project({ files: { 'deep/down/file': '' } });
  const [a, b, c] = [
    await shop.create('', { title: 'A "one"' }),
    await shop.create('', { title: 'B' }),
    await shop.create('', { type: 'bug' }),
  ];
  await shop.hive('update', b, '--priority', '0', '--title', 'Bee');
  await shop.hive('dep', 'add', b, a);
  await shop.hive('cancel', c);
  const ids = async (...flags) => (await shop.hive('list', ...flags)).map(({ id }) => id);
  expect(await ids()).toEqual([b, a, c]);
  expect(await ids('--todo', '--sort', 'created', '--reverse', '--limit', '1')).toEqual([b]);
  expect(await ids('--status', 'canceled', '--type', 'bug')).toEqual([c]);
  expect((await shop.hive('show', b)).waiting_for).toBe(`It depends on ${a} (open).`);

  shop.git('worktree', 'add', '--quiet', '--detach', '../linked');
  const { stdout } = await shop.cli(['graph', '--todo'], { cwd: join(shop.dir, 'linked/deep/down') });
  expect(stdout).toBe(`${a} open A "one"\n└─ ${b} open Bee`);
  const diagram = await shop.cli(['graph', '--mermaid', '--project', 'shop/deep'], { cwd: shop.dir });
  expect(diagram.stdout).toContain(`${a} --> ${b}`.replaceAll('h-', 'h_'));
  expect(diagram.stdout).toContain('A #34;one#34;');
  expect((await shop.hive('dep', 'remove', b, a)).depends_on).toEqual([]);
});

test('`cancel` says which dependents it frees, and with --cascade cancels them', async () => {
  const shop = project();
  const chain = await shop.call('importIssues', {
    issues: [0, 1, 2, 3].map((key) => ({ key, title: 'T', depends_on: key ? [key - 1] : [] })),
  });
  const [a, b, c, d] = chain.map(({ id }) => id);
  expect(await shop.hive('cancel', a)).toMatchObject({ canceled: [a], freed: [b] });
  expect(await shop.hive('cancel', b, '--cascade')).toMatchObject({ canceled: [b, c, d], freed: [] });
});

test('bad input gets exit code 2 and a short message, and files nothing', async () => {
  const shop = project();
  const a = await shop.create();
  const b = await shop.create('', { depends_on: a });
  const before = await shop.hive('list');
  const plans = {
    'cycle.json': JSON.stringify([
      { title: 'Fine' },
      { key: 'x', title: 'X', depends_on: 'y' },
      { key: 'y', title: 'Y', depends_on: 'x' },
    ]),
    'broken.json': '{"issues": [{"title": "A"},',
    'typo.yaml': 'issues:\n  - title: A\n  - title: B\n    depend_on: [a]\n',
    'twice.yaml': 'issues:\n  - {key: k, title: A}\n  - {key: k, title: B}\n',
    'many.json': JSON.stringify({ issues: Array(50_001).fill({ title: 'A' }) }),
    'wide.yaml': Buffer.from('\ufeffissues: []', 'utf16le'),
    'long.txt': 'x'.repeat(256 * 1024 + 1),
  };
  for (const [name, content] of Object.entries(plans)) shop.write(`../${name}`, content);

  const cases = [
    [['show', 'h-nope'], 'no issue "h-nope"'],
    [['reject', 'h-nope'], "'--notes <text>' not specified"],
    [['creat', 'A'], 'Did you mean create?'],
    [['create', 'A', '--prio', '1'], "unknown option '--prio'"],
    [['create', 'A', '--priority', '7'], 'from 0 to 4 (got 7)'],
    [['create', ' '], 'must not be empty'],
    [['create', 'x'.repeat(501)], 'limit of 500 characters'],
    [['create', 'A', '--file', '../long.txt'], 'limit of 256 KB'],
    [['create', 'A', '--file', '/dev/zero'], 'limit of 256 KB'],
    [['create', 'A', '--depends-on', 'h-nope'], '"h-nope"'],
    [['create', 'A', '--parent', a], '--type epic'],
    [['create', 'A', '--agent', 'nobody'], 'no agent "nobody"'],
    [['create', 'A', '--deadline', '2030-02-30'], 'must be a time'],
    [['dep', 'add', a, b], `${a} → ${b} → ${a}`],
    [['retry', a], 'is open'],
    [['finalize', a], 'only work held for review'],
    [['note', 'x'.repeat(8193)], 'limit of 8 KB'],
    [['import', '../cycle.json'], 'x → y → x'],
    [['import', '../broken.json'], 'not valid JSON'],
    [['import', '../typo.yaml'], 'line 4: issues[1]: unknown key "depend_on". Did you mean "depends_on"?'],
    [['import', '../twice.yaml'], '"k" is used twice'],
    [['import', '../many.json'], 'limit of 50,000 issues'],
    [['import', '../wide.yaml'], 'UTF-8'],
    [['import', '../absent.json'], 'cannot be read'],
  ];
  for (const [args, message] of cases) {
    const { exitCode, stdout, stderr } = await shop.command(args.map((arg) => arg.replace(/^\.\./, shop.dir)));
    expect({ exitCode, stdout, stderr }).toEqual({ exitCode: 2, stdout: '', stderr: expect.stringContaining(message) });
    expect(stderr.split('\n').length).toBeLessThanOrEqual(3);
  }
  // The built program makes the same of an error of hive's own, and of one in the arguments.
  for (const [args] of cases.slice(0, 2)) expect(await shop.cli(args)).toMatchObject(await shop.command(args));
  expect(await shop.hive('list')).toEqual(before);
});

test.each([
  [
    'plan.json',
    '\ufeff{"Issues": [\r\n{"Key": "é", "Title": "Café"},\r\n\r\n{"title": "B", "depends_on": ["e\u0301"], "priority": "LOW", "type": null}]}\r\n',
  ],
  [
    'PLAN.YML',
    '\ufeffIssues:\r\n\r\n  - Key: é\r\n    Title: Café\r\n  - title: B\r\n    Depends-On: e\u0301\r\n    priority: Low\r\n    type:\r\n',
  ],
])('%s is read as people save it', async (name, content) => {
  const shop = project();
  shop.write(name, content);
  const [first, second] = await shop.hive('import', join(shop.root, name));
  expect([first.title, second.depends_on, second.priority]).toEqual(['Café', [first.id], 3]);
});

test('what looks like a number in YAML is kept as it was written', async () => {
  const shop = project();
  shop.write(
    'plan.yaml',
    '- {key: 1.1, title: A}\n- {key: 1.10, title: 2.10}\n- {title: C, depends_on: [1.10], priority: 01}',
  );
  const [, second, third] = JSON.parse((await shop.cli(['--json', 'import', 'plan.yaml'])).stdout);
  expect([second.title, third.depends_on, third.priority]).toEqual(['2.10', [second.id], 1]);
});

test('a title cannot drive the terminal', async () => {
  const shop = project();
  const id = await shop.create('', { title: 'Red\x1b[31m\x1b]0;x\x07 alert' });
  for (const args of [['list'], ['show', id], ['logs'], ['graph']]) {
    expect((await shop.command(args)).stdout).toContain('Red]0;x alert');
  }
});
