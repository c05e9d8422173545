import { join } from 'node:path';
import { refineryActivities } from '../../activities/landing/refinery.js';
import { greenMark } from '../../activities/landing/verdicts.js';
import { openRepository } from '../../system/git/repository.js';
import { getIssue } from '../../ledger/issues/issues.js';
import { put, until } from '../support/project.js';
import { NO_BAD_FILES, NO_LADDER, userCommits, yard } from '../support/yard.js';

async function fill(shop, scripts) {
  const ids = [];
  for (const script of scripts) ids.push(await shop.create(script));
  await until(async () => (await shop.call('status')).at_refinery === ids.length);
  return ids;
}

test('M7: 40 good issues that wait together need one test run and no model, and land oldest first', async () => {
  const shop = yard({ settings: { max_agents: 10 } });
  await shop.startHeld();
  await fill(shop, Array(40).fill(''));
  const queued = (await shop.events('queued')).map(({ issue }) => issue);
  const start = shop.git('rev-parse', 'HEAD');
  shop.release();

  expect((await shop.run()).exitCode).toBe(0);
  expect(shop.landed()).toEqual(queued);
  expect(shop.lines('tested')).toEqual([start, shop.git('rev-parse', 'HEAD')]);
  expect(shop.runs({ role: 'refinery' })).toEqual([]);
});

test('an issue that is finished while the train is being stacked is tested with it', async () => {
  const shop = yard();
  const slowSigner = `#!/bin/sh
touch "$STAGE/flags/stacking"; until [ -e "$STAGE/flags/go" ]; do sleep 0.05; done
cat > /dev/null; echo signed; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2`;
  put(join(shop.stage, 'sign'), slowSigner, 0o755);
  shop.git('config', 'gpg.program', join(shop.stage, 'sign'));
  shop.git('config', 'commit.gpgSign', 'true');
  await shop.hive('start');
  const first = await shop.create();
  await shop.raised('stacking');
  const [late] = await shop.queue('');
  shop.raise('go');

  await shop.reaches(late, 'finalized');
  expect((await shop.events('tested')).map(({ data }) => data.issues)).toEqual([[], [first, late]]);
});

test('one bad issue among 32 needs at most 10 test runs, and the other 31 land', async () => {
  const shop = yard({ settings: { max_agents: 8, ...NO_LADDER } });
  await shop.startHeld();
  const ids = await fill(shop, Array(32).fill('').with(20, 'touch bad'));
  shop.release();

  await shop.run();
  expect(shop.landed().sort()).toEqual(ids.toSpliced(20, 1).sort());
  expect((await shop.show(ids[20])).status).toBe('escalated');
  expect(shop.lines('tested').slice(1).length).toBeLessThanOrEqual(10);
  expect(shop.movesUntested()).toEqual([]);
});

test('M3: of two changes that pass alone and fail together, the older lands', async () => {
  const shop = yard({ tests: '! [ -e a -a -e b ]', settings: NO_LADDER });
  await shop.startHeld();
  const [a, b, c] = await shop.queue('touch a', 'touch b', 'touch c');
  shop.release();

  await shop.run();
  expect(shop.landed()).toEqual([a, c]);
  expect((await shop.show(b)).waiting_for).toContain('The tests fail with it on top of main.');
  // The runs that docs/refinery.md follows.
  const runs = (await shop.events('tested')).map(({ data }) => [data.passed, ...data.issues]);
  expect(runs).toEqual([[true], [false, a, b, c], [true, a], [false, a, b], [false, a, b], [true, c]]);
  expect(shop.movesUntested()).toEqual([]);
});

test('M5: nobody is blamed for a single red run, and neither is the target', async () => {
  const shop = yard({ tests: 'case $(wc -l < "$STAGE/tested") in *[136]) exit 1; esac' });
  await shop.startHeld();
  const ids = await shop.queue('', '');
  shop.release();
  await shop.reaches(ids[1], 'finalized');
  ids.push((await shop.land()).id);

  expect(shop.landed()).toEqual(ids);
  expect((await shop.events('tested')).filter(({ data }) => !data.passed)).toHaveLength(3);
  expect([...(await shop.events('sent_back')), ...(await shop.events('needs_person'))]).toEqual([]);
  expect(shop.movesUntested()).toEqual([]);
});

test('M8: an issue that is canceled while its batch is tested does not land, and the rest do', async () => {
  const shop = yard({
    tests: '[ ! -e b ] || { touch "$STAGE/flags/batch"; until [ -e "$STAGE/flags/go" ]; do sleep 0.05; done; }',
  });
  await shop.startHeld();
  const [a, b, c] = await shop.queue('touch a', 'touch b', 'touch c');
  expect((await shop.hive('merges')).map(({ id, state }) => [id, state])).toEqual(
    [a, b, c].map((id) => [id, 'queued']),
  );
  shop.release();
  await shop.raised('batch');
  const batch = { state: 'testing', batch: shop.lines('tested').at(-1), age_seconds: expect.any(Number) };
  expect(await shop.hive('merges')).toMatchObject([batch, batch, batch]);
  await shop.hive('cancel', b);
  shop.raise('go');

  await shop.run();
  expect(shop.landed()).toEqual([a, c]);
  expect(shop.git('ls-files', 'a', 'b', 'c')).toBe('a\nc');
  expect(shop.movesUntested()).toEqual([]);
});

test('M9: what the user commits during the tests survives, and what they take off the target stays off', async () => {
  const shop = yard({ tests: `[ ! -e a -o -e mine ] || ${userCommits('mine', 'mine')}` });
  await shop.hive('start');
  const { commit } = await shop.land('touch a');
  expect(shop.git('log', '--format=%s', '-2')).toBe('An issue\nBy the user');
  expect(shop.lines('green').at(-1)).toBe(commit);

  shop.commit({ secret: 'oops' });
  const id = await shop.create('raise began; await go; touch b');
  await shop.raised('began');
  shop.git('reset', '--hard', 'HEAD^');
  shop.raise('go');
  await shop.reaches(id, 'finalized');
  expect(shop.git('ls-files', 'b', 'secret')).toBe('b');
  expect(shop.git('rev-parse', 'HEAD^')).toBe(commit);
  expect(shop.movesUntested()).toEqual([]);
});

test('M4: a red target is reported, nobody is blamed, and a critical issue that mends it lands', async () => {
  const shop = yard({ files: { 'bad-old': '', list: 'old\n' } });
  await shop.startHeld();
  const [bystander] = await shop.queue('echo bystander > list');
  shop.release();
  expect(await shop.asks('main is red')).toContain('found bad-old');
  const later = await shop.create();
  expect((await shop.run()).exitCode).toBe(3);
  expect(shop.runs({ issue: later })).toEqual([]);
  expect(await shop.hive('merges')).toMatchObject([{ state: 'waiting', reason: expect.stringContaining('is red') }]);

  // The cure conflicts with work that waits ahead of it.
  shop.setRole('refinery', `echo both > list; result '{"status": "merged"}'`);
  const cure = await shop.create('rm bad-old; echo cure > list', { priority: 'critical' });
  expect(await shop.run()).toMatchObject({ exitCode: 0, attention: [] });
  expect(shop.landed()[0]).toBe(cure);
  expect(shop.landed()).toHaveLength(3);
  expect(await shop.events('attempt_failed')).toEqual([]);
  expect(shop.runs({ role: 'refinery' }).map(({ issue }) => issue)).toEqual([bystander]);
  expect(shop.movesUntested()).toEqual([]);
});

test('M4: a target that the user breaks under way is found out, and work goes on once they mend it', async () => {
  const shop = yard();
  await shop.hive('start');
  await shop.land();
  shop.commit({ 'bad-slip': '' });
  const id = await shop.create();
  await shop.asks('main is red');
  shop.git('revert', '--no-edit', 'HEAD');

  await shop.reaches(id, 'finalized');
  expect(await shop.events('sent_back')).toEqual([]);
  expect((await shop.call('status')).attention).toEqual([]);
});

test('tests get a port and the base commit, and a change that hangs them is red after test_timeout', async () => {
  const tests = `echo "$HIVE_PORT $HIVE_BASE_COMMIT" >> "$STAGE/env"; [ ! -e hang ] || sleep 600; ${NO_BAD_FILES}`;
  const shop = yard({ tests, settings: { test_timeout: '2s', ...NO_LADDER } });
  const start = shop.git('rev-parse', 'HEAD');
  await shop.create('touch hang');
  await shop.run();
  expect(shop.landed()).toEqual([]);
  expect(shop.runs({ role: 'refinery' })[0].prompt).toContain('test_command did not end within 2s');
  expect(shop.lines('env')[1]).toMatch(new RegExp(`^\\d+ ${start}$`));
});

test('a train does not land on the strength of no test, or of another test command', async () => {
  const shop = yard();
  await shop.startHeld();
  const [id] = await shop.queue('touch bad');
  const [context, { ledger }] = [shop.opened.context(), shop.opened];
  const { epoch, progress } = getIssue(ledger, id);
  const { base, commit } = progress.work;
  for (const mark of [undefined, greenMark({ settings: { test_command: 'true' } }, commit)])
    expect(
      await refineryActivities({ context, ledger, repository: openRepository(context) }).landTrain(
        { base, cars: [{ id, epoch, commit }] },
        mark,
      ),
    ).toBe('changed');
  expect([shop.git('rev-parse', 'HEAD'), await shop.events('needs_person')]).toEqual([base, []]);
});
