import { gitProject } from '../../support/git-project.js';

const filesOf = (shop) => shop.git('ls-tree', '--name-only', 'main').split('\n');

test('an issue and an epic are reverted through the gate with no agent, and a revert can be reverted', async () => {
  const shop = gitProject();
  await shop.hive('start');
  const epic = await shop.create('', { type: 'epic' });
  const first = await shop.create('echo one > list', { parent: epic });
  const second = await shop.create('echo two >> list', { parent: epic, depends_on: [first] });
  const onTop = await shop.create('echo "test(\'a\', f)" > a.test.js', { depends_on: [epic], title: 'Test it' });
  expect((await shop.command(['revert', onTop])).stderr).toContain('has not landed');
  const { commit } = await shop.reaches(onTop, 'finalized');
  expect((await shop.hive('diff', epic)).diff).toMatch(/\+one[^]*\+two/);
  expect(await shop.hive('path', onTop)).toMatchObject({ path: shop.root, is_worktree: false });

  const dependents = async (id) => (await shop.hive('revert', id, '--dry-run')).landed_dependents.map(({ id }) => id);
  expect([await dependents(first), await dependents(onTop)]).toEqual([expect.arrayContaining([second, onTop]), []]);

  await shop.hive('pause');
  const undo = await shop.hive('revert', epic);
  expect(undo).toMatchObject({ priority: 0, reverts: [epic, first, second], landed_dependents: [{ id: onTop }] });
  expect((await shop.command(['revert', first])).stderr).toContain(`being reverted by ${undo.id}`);
  await shop.hive('resume');
  await shop.reaches(undo.id, 'finalized');
  expect(filesOf(shop)).not.toContain('list');
  expect(await shop.show(first)).toMatchObject({ status: 'finalized', reverted_by: undo.id });
  expect(await shop.command(['revert', epic])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(undo.id) });

  await shop.reaches((await shop.hive('revert', onTop)).id, 'finalized');
  expect(shop.git('log', '-1', '--format=%B')).toContain(`Revert "Test it"\n\nThis reverts commit ${commit}.`);
  await shop.reaches((await shop.hive('revert', undo.id)).id, 'finalized');
  expect([shop.read('list'), filesOf(shop).includes('a.test.js')]).toEqual(['one\ntwo\n', false]);
  expect((await shop.show(first)).reverted_by).toBeNull();
  expect([shop.runs().length, shop.movesUntested()]).toEqual([3, []]);
});

test('a revert that conflicts goes to an agent, one made by hand is noticed, and a follow-up has the context', async () => {
  const shop = gitProject({ files: { price: '2\n' } });
  await shop.hive('start');
  const raised = await shop.land('echo 3 > price; touch sign', { title: 'Raise the price', tags: ['till'] });
  const other = await shop.land(`touch other; result '{"status": "success", "summary": "Kept it simple."}'`);
  shop.commit({ price: '4\n' });

  const next = await shop.hive('followup', other.id, 'Make it plainer');
  expect(next).toMatchObject({ title: 'Make it plainer', depends_on: [other.id] });
  await shop.reaches(next.id, 'finalized');
  for (const fact of ['touch other', 'Kept it simple.', other.commit])
    expect(shop.runs().at(-1).prompt).toContain(fact);

  shop.setRole('worker', `grep -q '^<<<<<<<' price && echo 2.5 > price`);
  const undo = await shop.reaches((await shop.hive('revert', raised.id)).id, 'finalized');
  expect(shop.runs({ issue: undo.id })).toMatchObject([{ prompt: expect.stringContaining('to resolve in price') }]);
  expect([shop.read('price'), filesOf(shop).includes('sign')]).toEqual(['2.5\n', false]);

  await shop.hive('stop');
  const revertByHand = (commit) => (shop.git('revert', '--no-edit', commit), shop.git('rev-parse', 'HEAD'));
  const byHand = revertByHand(other.commit);
  expect((await shop.show(other.id)).reverted_by).toBe(byHand);
  revertByHand(byHand);
  expect((await shop.show(other.id)).reverted_by).toBeNull();
});
