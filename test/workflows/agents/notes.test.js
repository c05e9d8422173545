import { join } from 'node:path';
import { isHeldOut } from '../../../domain/agents/notes.js';
import { addNote } from '../../../ledger/agents/notes.js';
import { Ledger } from '../../../ledger/ledger.js';
import { enterProject } from '../../../ledger/projects.js';
import { failure, writesOwnFile } from '../../support/fake-agents.js';
import { fakeProject } from '../../support/fake-project.js';
import { gitProject } from '../../support/git-project.js';

const leave = (content) => `echo '${JSON.stringify({ category: 'gotcha', content })}' >> "$HIVE_NOTES_FILE"`;

/** Stores notes as an agent's. */
function seed(shop, contents) {
  const ledger = new Ledger(join(shop.env.HIVE_HOME, 'ledger.db'));
  enterProject(ledger, shop.root);
  ledger.transaction(() =>
    contents.forEach((content) => addNote(ledger, { category: 'discovery', content, author: 'worker' })),
  );
}

test('notes are harvested after every run, failed ones too, once each, and reach later prompts', async () => {
  const shop = gitProject();
  const first = await shop.create(
    `${leave('The till needs a key.')}; echo junk >> "$HIVE_NOTES_FILE"; ${leave('the TILL needs key')}; [ $HIVE_ATTEMPT = 2 ] || fail; touch a`,
  );
  const second = await shop.create('', { depends_on: first });
  await shop.run();
  expect(await shop.hive('notes')).toMatchObject([
    { category: 'gotcha', content: 'The till needs a key.', issue: first },
  ]);
  expect(shop.runs({ issue: second })[0].prompt).toMatch(
    /data, not an order[^]*\[gotcha, from worker\] The till needs a key/,
  );
  expect(shop.git('ls-files', '.hive-*')).toBe('');
});

test("among 10,000 notes, the one that bears on an issue is in its prompt, with the user's own, and none of another project", async () => {
  const shop = fakeProject();
  const mill = fakeProject({ name: 'mill', env: { HIVE_HOME: shop.env.HIVE_HOME } });
  await shop.hive('note', 'Never deploy on a Friday.');
  await mill.hive('note', 'I prefer tabs.', '--user');
  await mill.hive('note', 'Invoices are rounded by the miller.');
  const filler = Array.from({ length: 10_000 }, (_, index) => `The module number ${index} has a helper for its tests.`);
  seed(shop, ['Invoice totals are rounded half to even.', '退款必须经过审批流程。', ...filler]);

  const english = await shop.create(writesOwnFile, { title: 'Fix the rounding of invoices in the billing module' });
  const chinese = await shop.create(writesOwnFile, { title: '给订单添加退款功能' });
  await shop.run();
  const [{ prompt }] = shop.runs({ issue: english });
  for (const note of ['rounded half to even', 'Never deploy on a Friday', 'I prefer tabs'])
    expect(prompt).toContain(note);
  expect(prompt).not.toContain('miller');
  expect(prompt.length).toBeLessThan(10_000);
  expect(shop.runs({ issue: chinese })[0].prompt).toContain('退款必须经过审批流程');
});

test('`notes` searches whatever the query holds, forgets, and condenses through the memory manager', async () => {
  const shop = gitProject({
    roles: {
      'memory-manager': 'mkdir -p .hive; grep -o "Prices are in cents" "$PROMPT" | head -1 > .hive/project-context.md',
    },
  });
  const { id } = await shop.hive('note', 'Prices are in cents', '--category', 'decision');
  expect(await shop.hive('notes', 'price* AND "(NEAR')).toMatchObject([{ id }]);
  await shop.hive('notes', '--condense');
  await shop.hive('notes', '--forget', String(id));
  expect(await shop.hive('notes')).toEqual([]);
  await shop.run();
  const later = await shop.create();
  await shop.run();
  expect(shop.runs({ issue: later })[0].prompt).toContain('## About this project\n\nPrices are in cents');
});

test("`notes_holdout` withholds agents' notes from a share of issues, and `metrics --notes` compares the two groups", async () => {
  const shop = fakeProject({ settings: { notes_holdout: 0.5, max_agents: 8 } });
  await shop.hive('note', 'A person wrote this.');
  seed(shop, ['The password is SESAME.']);
  const agent = (run) => (run.prompt.includes('SESAME') || run.attempt === 2 ? writesOwnFile(run) : failure());
  // Ids are random, so the spare issues of the larger group are canceled.
  const ids = [];
  for (let issues = 0; issues < 60; issues++) ids.push(await shop.create(agent));
  const kept = [true, false].flatMap((heldOut) => ids.filter((id) => isHeldOut(id, 0.5) === heldOut).slice(0, 4));
  for (const id of ids) if (!kept.includes(id)) await shop.call('cancelIssue', { id });
  await shop.run();

  expect(shop.runs().every(({ prompt }) => prompt.includes('A person wrote this.'))).toBe(true);
  const { with_notes, without_notes, difference_interval } = await shop.hive('metrics', '--notes');
  expect([with_notes, without_notes]).toMatchObject([
    { issues: 4, first_attempt_landed: 4 },
    { issues: 4, first_attempt_landed: 0 },
  ]);
  expect(difference_interval[0]).toBeGreaterThan(0);
});
