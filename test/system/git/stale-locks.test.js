import { existsSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { gitProject, testOnFiles } from '../../support/git-project.js';
import { gitSteps } from '../../support/git-steps.js';
import { inProcess, put } from '../../support/project.js';

const { clearStaleLocks } = inProcess;

testOnFiles("a worker removes the locks that were left on hive's refs, and none of the user's", async () => {
  const shop = gitProject({ settings: { branch_prefix: 'bots/' } });
  const id = await shop.create();
  const own = [`hive/finished/${id}-1`, `hive/kept/${id}-1`, 'hive/targets/main', `heads/bots/${id}-1`];
  const users = ['heads/bots/mine', 'heads/topic', 'remotes/origin/main'];
  for (const ref of [...own, ...users]) shop.write(`.git/refs/${ref}.lock`, '');

  expect(await shop.run()).toMatchObject({ exitCode: 0, attention: [] });
  expect([shop.landed(), await shop.outcomes(id)]).toEqual([[id], ['success']]);
  expect([...own, ...users].filter((ref) => existsSync(join(shop.root, `.git/refs/${ref}.lock`)))).toEqual(users);
});

test('a lock that another git has taken anew in the meantime stays', async () => {
  const shop = gitProject();
  const [stale, live] = ['stale', 'live'].map((name) => join(shop.root, `.git/refs/hive/kept/${name}.lock`));
  for (const lock of [stale, live]) {
    put(lock, '');
    utimesSync(lock, 0, 0);
  }
  const clearing = clearStaleLocks({ root: shop.root, gitDir: join(shop.root, '.git'), settings: {} });
  put(live, 'taken');
  await clearing;
  expect([stale, live].map(existsSync)).toEqual([false, true]);
});

test("of the checkout's locks, only those that a fast-forward took before it was cut short are removed", async () => {
  const { shop, step } = gitSteps();
  const began = Date.parse('2026-01-01');
  shop.write('.git/hive-move-refs%2Fheads%2Fmain.json', JSON.stringify({ checkout: '.', from: 'a', to: 'b', began }));
  const secondsAfter = { 'ORIG_HEAD.lock': -1, 'HEAD.lock': 1, 'index.lock': 10 };
  const pathOf = (lock) => join(shop.root, '.git', lock);
  for (const [lock, seconds] of Object.entries(secondsAfter)) {
    put(pathOf(lock), '');
    utimesSync(pathOf(lock), 0, began / 1000 + seconds);
  }
  await step(clearStaleLocks);
  expect(Object.keys(secondsAfter).filter((lock) => existsSync(pathOf(lock)))).toEqual([
    'ORIG_HEAD.lock',
    'index.lock',
  ]);
});
