import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gitProject } from '../../support/git-project.js';
import { NO_LADDER } from '../../support/project.js';

const AS_TESTER = ['-c', 'user.name=Tester', '-c', 'user.email=tester@example.invalid'];

function commitIn(shop, folder, text) {
  shop.write(`${folder}/data`, text);
  shop.git('-C', folder, 'add', 'data');
  shop.git('-C', folder, ...AS_TESTER, 'commit', '--quiet', '--message', text);
}

function addSubmodule(shop, name) {
  shop.git('init', '--quiet', `../${name}`);
  commitIn(shop, `../${name}`, '1\n');
  shop.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', join(shop.dir, name), `vendor/${name}`);
  shop.commit({});
}

test('agents and tests read a submodule at the commit that the target names, an unpushed one too', async () => {
  const shop = gitProject({ tests: 'test -s vendor/lib/data' });
  addSubmodule(shop, 'lib');
  // The user has no access to this one, and does without it.
  addSubmodule(shop, 'private');
  shop.git('submodule', '--quiet', 'deinit', 'vendor/private');
  rmSync(join(shop.dir, 'private'), { recursive: true });
  const config = shop.read('.git/config');
  const id = await shop.create('cat vendor/lib/data >> seen; raised began || { raise began; await go; fail; }');
  await shop.hive('start');
  await shop.raised('began');
  commitIn(shop, 'vendor/lib', '2\n');
  shop.commit({});
  shop.raise('go');

  await shop.reaches(id, 'finalized');
  expect(shop.read('seen')).toBe('1\n2\n');
  expect(shop.git('show', '--name-only', '--format=')).toBe('seen');
  expect([shop.git('status', '--porcelain'), shop.read('.git/config')]).toEqual(['', config]);
});

test('work inside a submodule or a nested repository cannot land, holds nobody up, and is not thrown away', async () => {
  const shop = gitProject({ settings: { ...NO_LADDER, max_agent_switches: 1, max_agents: 4 } });
  addSubmodule(shop, 'lib');
  const commit = `git ${AS_TESTER.join(' ')} commit -qam Inside`;
  const cases = [
    ['vendor/lib/data', 'echo work > vendor/lib/data', 'inside the submodule vendor/lib'],
    ['vendor/lib/data', `cd vendor/lib; echo work > data; ${commit}`, 'submodule vendor/lib cannot be checked out'],
    ['app/data', `git init -q app; cd app; echo work > data; git add data; ${commit}`, 'app is a git repository'],
    ['app/data', 'git init -q app; echo work > app/data', 'app/'],
  ];
  const ids = [];
  for (const [, script] of cases)
    ids.push(await shop.create(`touch $HIVE_ISSUE_ID; [ $HIVE_ATTEMPT = 2 ] || { ${script}; }`));
  await shop.run();

  expect(shop.landed().sort()).toEqual(ids.toSorted());
  const { kept } = await shop.hive('cleanup');
  for (const [index, [file, , reason]] of cases.entries()) {
    const [first, next] = shop.runs({ issue: ids[index] });
    expect(next.prompt).toContain(reason);
    expect(kept).toContainEqual(expect.objectContaining({ name: first.cwd, issue: ids[index] }));
    expect(shop.read(join('..', first.cwd.slice(shop.dir.length), file))).toBe('work\n');
  }
  expect(existsSync(join(shop.root, 'app'))).toBe(false);
});
