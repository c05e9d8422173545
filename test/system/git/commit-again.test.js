import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { commitWork } from '../../../system/git/commit.js';
import { openWorktree } from '../../../system/git/worktrees.js';
import { project } from '../../support/project.js';

test('a commit that failed because the checkout was away for a moment is tried afresh', async () => {
  const shop = project();
  await shop.call('status');
  const context = shop.opened.context();
  const { worktree } = await openWorktree(context, 'h-1-1');
  writeFileSync(join(worktree.path, 'work'), 'done\n');
  const root = join(shop.dir, 'away');
  const commit = () => commitWork({ ...context, root }, worktree, { issue: 'h-1', title: 'Work' });

  await expect(commit()).rejects.toThrow();
  symlinkSync(shop.root, root);
  expect(await commit()).toMatchObject({ kind: 'committed', work: { files: ['work'] } });
});
