// Which project a folder belongs to. No worker runs here.
import { cpSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ledger } from '../../ledger/ledger.js';
import { enterProject } from '../../ledger/projects.js';
import { output, project, put } from '../support/project.js';

const gitIn = (shop, cwd, ...args) => output('git', args, { cwd, env: shop.env });

/** The JSON of a command in a folder, with what it warned of. */
async function from(shop, folder, ...args) {
  const { stdout, stderr, exitCode } = await shop.command(['--project', folder, '--json', ...args]);
  if (exitCode !== 0) throw new Error(stderr);
  return { ...JSON.parse(stdout), stderr };
}

test('a renamed repository is the same project, and a copy or a second clone is another', async () => {
  const shop = project();
  await shop.create();
  const { project: id } = await shop.hive('status');
  const [copy, moved] = ['copy', 'moved'].map((name) => join(shop.dir, name));
  cpSync(shop.root, copy, { recursive: true });
  renameSync(shop.root, moved);
  expect((await shop.command(['status', '--all'])).stderr).toContain(`The repository has left ${shop.root}.`);

  // Neither may take the project, although they are asked first and the original is not where it was.
  gitIn(shop, shop.dir, 'clone', '--quiet', moved, shop.root);
  const [ofCopy, ofClone] = [await from(shop, copy, 'status'), await from(shop, shop.root, 'status')];
  expect(new Set([id, ofCopy.project, ofClone.project]).size).toBe(3);
  expect([ofCopy.counts.open, ofClone.counts.open]).toEqual([0, 0]);
  expect(ofClone.stderr).toContain(`The one that was here, ${id},`);

  expect(await from(shop, moved, 'status')).toMatchObject({
    project: id,
    path: moved,
    counts: { open: 1 },
    stderr: `The project has moved from ${shop.root} to ${moved}.`,
  });
  expect((await shop.call('status')).path).toBe(moved);
  expect((await shop.hive('status', '--all')).map(({ path }) => path)).toEqual([copy, moved, shop.root]);
});

test('a repository that comes from another disk, or is marked by hand, is followed once the original is gone', async () => {
  const shop = project();
  const { project: id } = await shop.hive('status');
  for (const [name, mark] of [
    ['other disk', '999999 1'],
    ['by hand', ''],
  ]) {
    const [old, copy] = [shop.root, join(shop.dir, name)];
    cpSync(old, copy, { recursive: true });
    writeFileSync(join(copy, '.git', 'hive-projects', id), mark);
    rmSync(old, { recursive: true });
    shop.root = copy;
    expect(await shop.hive('status')).toMatchObject({ project: id, path: copy });
  }
});

test.each([
  ['p/.git', 'a bare repository named .git'],
  ['p/.bare', 'a bare repository behind a .git file'],
  ['p.git', 'a bare repository beside its worktrees'],
])('%s, %s, is one project from every worktree', async (name) => {
  const shop = project({ settings: { max_agents: 7 } });
  const [bare, main, side] = [name, 'p/main', 'p/a side'].map((path) => join(shop.dir, path));
  gitIn(shop, shop.dir, 'clone', '--quiet', '--bare', shop.root, bare);
  if (name === 'p/.bare') put(join(shop.dir, 'p/.git'), 'gitdir: ./.bare\n');
  await expect(from(shop, bare, 'status')).rejects.toThrow('has no worktree. Make one with `git worktree add');
  gitIn(shop, bare, 'worktree', 'add', '--quiet', '-b', 'side', side);
  gitIn(shop, bare, 'worktree', 'add', '--quiet', main, 'main');

  const first = await from(shop, side, 'status');
  expect(first).toMatchObject({ path: main, target_branch: 'main', max_agents: 7, stderr: '' });
  for (const folder of [main, bare]) expect(await from(shop, folder, 'status')).toEqual(first);

  gitIn(shop, bare, 'worktree', 'remove', main);
  expect(await from(shop, side, 'status')).toMatchObject({ project: first.project, path: side });
});

test('a separate git directory and a submodule are each one project from a linked worktree too', async () => {
  const shop = project();
  const apart = join(shop.dir, 'apart');
  gitIn(shop, shop.dir, 'clone', '--quiet', `--separate-git-dir=${apart}.git`, shop.root, apart);
  shop.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', apart, 'part');
  for (const checkout of [apart, join(shop.root, 'part')]) {
    const linked = `${checkout}-linked`;
    gitIn(shop, checkout, 'worktree', 'add', '--quiet', '--detach', linked);
    const { project: id } = await from(shop, linked, 'status');
    for (const folder of [checkout, linked])
      expect(await from(shop, folder, 'status')).toMatchObject({ project: id, path: checkout });
  }
});

test('the projects that 0.1.0 made in the worktrees of one bare repository all stay within reach', async () => {
  const shop = project();
  const bare = join(shop.dir, 'p.git');
  gitIn(shop, shop.dir, 'clone', '--quiet', '--bare', shop.root, bare);
  mkdirSync(shop.env.HIVE_HOME);
  const ledger = new Ledger(join(shop.env.HIVE_HOME, 'ledger.db'));
  const old = ['a', 'b'].map((name) => {
    gitIn(shop, bare, 'worktree', 'add', '--quiet', join(shop.dir, name));
    enterProject(ledger, join(shop.dir, name));
    return { project: ledger.project, path: join(shop.dir, name) };
  });
  for (const one of [...old, ...old]) expect(await from(shop, one.path, 'status')).toMatchObject(one);
});

test('settings in a subfolder or in another worktree get a warning that names the file in force', async () => {
  const shop = project({ settings: { max_agents: 7 }, files: { 'apps/web/src/index.js': '' } });
  const linked = join(shop.dir, 'linked');
  shop.git('worktree', 'add', '--quiet', linked);
  expect((await from(shop, join(linked, 'apps'), 'status')).stderr).toBe('');

  for (const [folder, below] of [
    [join(shop.root, 'apps/web'), 'src'],
    [linked, 'apps'],
  ]) {
    put(join(folder, '.hive.toml'), '[hive]\nmax_agents = 2\n');
    expect(await from(shop, join(folder, below), 'status')).toMatchObject({
      max_agents: 7,
      stderr: `${folder}/.hive.toml is not used. The repository is one project, and its file is ${shop.root}/.hive.toml.`,
    });
  }
  expect((await from(shop, shop.root, 'status')).stderr).toBe('');
});
