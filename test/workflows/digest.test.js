import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { failure, says, steps, writesOwnFile } from '../support/fake-agents.js';
import { fakeProject } from '../support/fake-project.js';

test('a digest tells by epic what has landed since the last one, and an epic costs all that went into it', async () => {
  const issues = [{ title: 'Cart <b>' }, { title: 'Receipt' }];
  const spends = (cost_usd, agent) => async (run) => {
    await run.spend({ input_tokens: 100, output_tokens: 0, cost_usd });
    return agent(run);
  };
  const finishes = steps(writesOwnFile, says({ status: 'success', summary: 'See ![this](x) and `a[0]`.' }));
  const shop = fakeProject({
    settings: { max_agents: 1, notify_command: 'cat >> "$TEST_DIR/sent"; test ! -e "$TEST_DIR/down"' },
    roles: {
      queen: spends(4, says({ title: 'Checkout', issues })),
      worker: spends(1, (run) =>
        run.attempt === 1 && shop.runs({ role: 'worker' })[0].issue === run.issue ? failure() : finishes(run),
      ),
    },
  });
  const { plan } = await shop.run('Sell things', '--yes');
  const [cart, receipt] = plan.filed;

  expect(await shop.show(plan.epic)).toMatchObject({ cost_usd: 7, tokens: 400 });
  expect((await shop.hive('metrics', '--by', 'epic')).groups).toMatchObject([
    { name: `${plan.epic} Checkout`, cost_usd: 7, landed: 2 },
  ]);

  shop.write('../down', '');
  expect(await shop.command(['digest', '--notify'])).toMatchObject({ exitCode: 1 });
  const peeked = await shop.hive('digest', '--peek', '--limit', '1');
  expect(peeked).toMatchObject({ landed: 2, omitted: 1 });
  const first = await shop.hive('digest');
  expect(first).toMatchObject({ since: null, landed: 2, failed_attempts: 1, cost_usd: 7, needs_you: [] });
  expect(first.groups).toMatchObject([{ epic: { id: plan.epic, ended: 2, unfinished: 0, cost_usd: 7 } }]);
  expect(first.groups[0].landings.find(({ id }) => id === cart)).toMatchObject({ retries: 1, mends: 0, cost_usd: 2 });
  expect(first.markdown).toMatch(
    /\*\*Cart \\<b>\*\*.*\$2\.00 · 1 retry\\\n {2}Summary: See !\\\[this\]\(x\) and `a\[0\]`/,
  );
  const sent = JSON.parse(readFileSync(join(shop.dir, 'sent'), 'utf8').trim().split('\n').at(-1));
  expect(sent).toMatchObject({ type: 'digest', text: expect.stringContaining(`(${receipt})`) });

  shop.setRole('worker', spends(0.5, steps(writesOwnFile, says({ status: 'success', requires_approval: true }))));
  const held = await shop.create();
  await shop.run();
  expect(await shop.hive('digest', '--since', '1h')).toMatchObject({ landed: 2, cost_usd: 7.5 });
  const second = await shop.hive('digest');
  expect(second).toMatchObject({ since: first.until, landed: 0, groups: [], cost_usd: 0.5 });
  expect(second.needs_you).toEqual([expect.stringContaining(held)]);
  const lately = await shop.hive('metrics', '--by', 'epic', '--since', first.until);
  expect(lately).toMatchObject({ cost_usd: 0.5, groups: [{ name: 'no epic', runs: 1, cost_usd: 0.5 }] });
  const { stdout } = await shop.command(['logs', '--since', first.until]);
  expect([stdout.includes(held), stdout.includes(cart)]).toEqual([true, false]);

  const words = async () => [(await shop.show(held)).status, ...(await Promise.all(['list', 'status'].map(printed)))];
  const printed = async (command) =>
    /in review|waiting to land|\bdone\b/.exec((await shop.command([command])).stdout)[0];
  expect(await words()).toEqual(['done', 'in review', 'in review']);
  await shop.hive('finalize', held);
  expect(await words()).toEqual(['done', 'waiting to land', 'waiting to land']);
});
