import { project, until } from '../../support/project.js';
import { browserTest, goTo, isInView, openPage, press, region, sees } from './browser.js';

const worker = `
  [ "$HIVE_AGENT_INDEX" != 1 ] || { fail "Out of ink."; exit; }
  echo Sawing; await never`;

browserTest(
  'with broken settings or a dead worker the page says so at any scroll, and calls nothing live',
  async () => {
    const shop = project({ roles: { worker } });
    const id = await shop.create('', { description: 'A long story.\n'.repeat(100) });
    const [page, { pid }] = await Promise.all([
      openPage(shop, { view: `issues/${id}`, viewport: { width: 360, height: 740 } }),
      shop.hive('start'),
    ]);
    await shop.call('runFlock', { direction: 'Write a jingle', name: 'song', agents: 2, detach: true });
    await until(
      async () => (await shop.call('flockStatus')).members.map(({ state }) => state).join() === 'working,failed',
    );
    const [warnings, live] = [region(page, 'Warnings'), page.getByText('live', { exact: true })];
    await live.scrollIntoViewIfNeeded();

    shop.write('.hive.toml', '[hive]\nmax_agent = 2\n');
    await sees(warnings, 'Did you mean "max_agents"?');
    expect([await isInView(warnings), await page.locator('.top .badge.good').count()]).toEqual([true, 0]);
    shop.configure();
    process.kill(pid, 'SIGKILL');
    await sees(warnings, 'The worker has died.');
    await live.waitFor({ state: 'detached' });

    await goTo(page, 'Timeline');
    await page.getByTitle('song: agent-0, round 1: flock, interrupted').click();
    expect(await page.locator('.bar.busy').count()).toBe(0);
    await region(page, 'The chosen bar').getByRole('link').click();
    await sees(region(page, 'Agents'), 'Out of ink.');
    await sees(page.locator('.heading'), 'no worker');
    await press(page, 'Resume flock');
    await sees(region(page, 'Agents'), 'working');
  },
);
