import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { parsePatch } from '../../../scripts/web/page/patch.js';
import { project } from '../../support/project.js';

test("git's patch is read with the right names and line numbers, whatever the files hold", () => {
  const numbers = Array.from({ length: 20 }, (_, index) => `${index + 1}\n`).join('');
  const shop = project({ files: { 'a b/c b/d.txt': numbers, 'old.txt': 'moved\n', 'gone.txt': '-- so long\n' } });
  for (const name of ['old.txt', 'gone.txt']) rmSync(join(shop.root, name));
  shop.commit({
    'a b/c b/d.txt': numbers.replace('1\n', '').replace('19\n', '++ x\rdiff --git a/y b/y\n'),
    'nëw.txt': 'moved\n',
    'picture.png': '\0',
  });
  const patch = shop.git('-c', 'core.quotePath=false', 'diff-tree', '--stat', '-p', '-M', 'HEAD^', 'HEAD');
  const files = Object.fromEntries(parsePatch(patch).map(({ path, lines }) => [path, lines]));

  expect(Object.keys(files)).toEqual(['a b/c b/d.txt', 'gone.txt', 'nëw.txt', 'picture.png']);
  expect(files['a b/c b/d.txt'].filter(({ kind }) => kind === 'added' || kind === 'removed')).toEqual([
    { kind: 'removed', text: '1', before: 1 },
    { kind: 'removed', text: '19', before: 19 },
    { kind: 'added', text: '++ x\rdiff --git a/y b/y', after: 18 },
  ]);
  expect(files['gone.txt'].at(-1)).toEqual({ kind: 'removed', text: '-- so long', before: 1 });
  expect(files['nëw.txt'][0]).toEqual({ kind: 'note', text: 'rename from old.txt' });
  expect(files['picture.png']).toEqual([{ kind: 'note', text: expect.stringContaining('Binary files') }]);
});
