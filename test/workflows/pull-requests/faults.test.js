// A forge that fails, and a worker that is killed while it writes to one.
import { forgeProject } from '../../support/forge-project.js';
import { describeEachForge, testOnGitea } from '../../support/forges/index.js';
import { isAlive, until } from '../../support/project.js';

describeEachForge((kind) => {
  test('a wrong token, an outage, a limit and a 500 after a write each cost nothing, and double nothing', async () => {
    const { shop, forge, waits, replied, replies } = await forgeProject({
      kind,
      settings: { retry_delay: '100ms', auto_merge: true },
    });
    const [variable] = Object.keys(forge.env);
    const id = await shop.create('echo more >> log.txt');
    shop.env[variable] = 'wrong';
    const { exitCode, attention } = await shop.run();
    expect([exitCode, attention]).toEqual([3, [expect.stringContaining(`Set ${variable}`)]]);

    shop.env[variable] = forge.token;
    forge.proxy.failAfterWrite();
    await shop.hive('start');
    const { number } = await waits(id, 'more approval');
    forge.proxy.down = true;
    await shop.asks('cannot use the forge');
    await forge.requestChanges(number, 'More.');
    forge.proxy.failAfterWrite();
    forge.proxy.rateLimit(1);
    forge.proxy.down = false;
    await replied(number, 1);

    forge.proxy.failAfterWrite();
    await forge.check(await forge.tip(`hive/${id}`));
    await forge.approve(number);
    const { commit, attempts } = await shop.reaches(id, 'finalized');
    expect([commit, attempts.length, shop.runs().length]).toEqual([await forge.tip(), 1, 2]);
    expect([(await forge.pullRequests()).length, (await replies(number)).length]).toEqual([1, 1]);
    await until(async () => (await shop.call('status')).attention.length === 0);
  });
});

testOnGitea('a worker that is killed around each write leaves one branch, pull request, reply and merge', async () => {
  const { shop, forge, replies } = await forgeProject({ settings: { auto_merge: true } });
  shop.parts = undefined;
  const id = await shop.create('echo more >> log.txt');
  const killedAt = new Set();
  const killOnce =
    (when) =>
    async ({ path }) => {
      const key = `${when} ${path.split('/').at(-1)}`;
      if (killedAt.has(key)) return undefined;
      killedAt.add(key);
      const { pid } = await shop.call('status');
      process.kill(pid, 'SIGKILL');
      await until(() => !isAlive(pid));
      return 'drop';
    };
  Object.assign(forge.proxy, { beforeWrite: killOnce('before'), afterWrite: killOnce('after') });

  await shop.run();
  const [{ number }] = await forge.pullRequests();
  await forge.requestChanges(number, 'More.');
  await shop.run();
  await forge.check(await forge.tip(`hive/${id}`));
  await forge.approve(number);
  expect((await shop.run()).exitCode).toBe(0);

  expect([...killedAt]).toEqual(
    ['pulls', 'comments', 'merge'].flatMap((write) => [`before ${write}`, `after ${write}`]),
  );
  expect([await forge.branches(), (await forge.pullRequests()).length, (await replies(number)).length]).toEqual([
    [`hive/${id}`, 'main'],
    1,
    1,
  ]);
  expect([(await shop.show(id)).commit, shop.landed('main'), shop.runs().length]).toEqual([await forge.tip(), [id], 2]);
});
