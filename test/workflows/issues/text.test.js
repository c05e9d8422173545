// What an issue is given with: its text as it changes, its attachments, and its source.
import { existsSync, readFileSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { fakeProject } from '../../support/fake-project.js';
import { gitProject } from '../../support/git-project.js';
import { put, until } from '../../support/project.js';

test('a new text reaches the agent in the same attempt, while it works and while its work waits to land', async () => {
  const shop = fakeProject();
  const agent = async ({ prompt, files, raise, waitFor }) => {
    files['colour.txt'] = /Paint it (\w+)/.exec(prompt)[1];
    raise(files['colour.txt']);
    if (files['colour.txt'] === 'red') await waitFor('never');
  };
  const id = await shop.create(agent, { description: 'Paint it red' });
  await shop.startHeld();
  await shop.raised('red');
  await shop.call('updateIssue', { id, description: 'Paint it blue' });
  await shop.reaches(id, 'done');
  await shop.call('updateIssue', { id, description: 'Paint it blue', priority: 1 });
  expect((await shop.show(id)).stage).toBe('merge');
  await shop.call('updateIssue', { id, description: 'Paint it green' });
  shop.release();

  const { attempts } = await shop.reaches(id, 'finalized');
  expect([shop.files['colour.txt'], attempts.length, shop.runs().length]).toEqual(['green', 1, 3]);
  expect(shop.runs()[1].prompt).toContain('The issue was edited');
  await shop.call('updateIssue', { id, title: 'Painted' });
  expect(await shop.show(id)).toMatchObject({ status: 'finalized', title: 'Painted' });
});

test('attachments are stored, named in the prompt, read by the agent, and never committed', async () => {
  const shop = gitProject();
  const [log, other, huge] = ['a, $b.log', 'more/a, $b.log', 'huge.png'].map((name) => join(shop.dir, name));
  put(log, 'first\n');
  put(other, 'second\n');
  put(huge, '');
  truncateSync(huge, 25 * 1024 * 1024 + 1);
  for (const [file, words] of [
    [huge, 'over the limit of 25 MB'],
    [`${log}.gone`, 'cannot be read'],
  ]) {
    const { exitCode, stderr } = await shop.command(['create', 'Look', '--attach', file]);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining(words)]);
  }

  const script = '$ cat .hive-attachments/* > seen.txt; git add --force .; git commit -qm All';
  const { id, attachments } = await shop.hive('create', 'Look', script, '--attach', log, '--attach', other);
  expect(attachments).toMatchObject([
    { name: 'a_b.log', bytes: 6 },
    { name: 'a_b.log', bytes: 7 },
  ]);
  rmSync(log);
  await shop.run();
  expect([shop.landed(), shop.read('seen.txt')]).toEqual([[id], 'first\nsecond\n']);
  expect(shop.runs()[0].prompt).toContain('`.hive-attachments/2-a_b.log`');
  expect(shop.git('log', '--name-only', '--format=')).not.toContain('.hive-attachments');
});

test('a source makes importing safe to repeat, and goes out with the events of its issue', async () => {
  const shop = fakeProject({ settings: { notify_command: 'cat >> "$TEST_DIR/events"' } });
  const first = { key: 'a', title: 'First', source: 'SHOP-1' };
  const [epic, a] = await shop.call('importIssues', { epic: 'All', issues: [first] });
  expect(await shop.call('importIssues', { epic: 'All', issues: [first] })).toEqual([epic, a]);
  const more = [
    { ...first, title: 'Renamed' },
    { title: 'Second', depends_on: ['a'] },
  ];
  expect(await shop.call('importIssues', { issues: more })).toMatchObject([a, { source: null, depends_on: [a.id] }]);
  await expect(shop.call('importIssues', { issues: [first, { ...first, key: 'b' }] })).rejects.toThrow('used twice');

  expect((await shop.run()).counts.finalized).toBe(3);
  const file = join(shop.dir, 'events');
  await until(() => existsSync(file));
  const sent = readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(sent.map(({ type, source }) => `${type} ${source}`).sort()).toEqual(['epic_ended null', 'finalized SHOP-1']);
  expect(new Set((await shop.events(undefined, a.id)).map(({ source }) => source))).toEqual(new Set(['SHOP-1']));
});
