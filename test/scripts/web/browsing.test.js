// The page in a real browser, on a hive that is stopped.
import { project, until } from '../../support/project.js';
import { browserTest, fitsItsWindow, goTo, openPage, press, sees } from './browser.js';

browserTest('an issue is filed and found by keyboard, and a change from elsewhere shows without a reload', async () => {
  const shop = project();
  const page = await openPage(shop);
  await sees(page, 'Nothing needs you.');
  await page.keyboard.press('n');
  await page.locator('input:focus').waitFor();
  await page.keyboard.type('Oil the hinges');
  await page.getByLabel('Depends on').fill('h-none');
  await page.keyboard.press('Enter');
  await sees(page.getByRole('alert'), '"h-none"');
  await page.getByLabel('Depends on').fill('');
  await page.keyboard.press('Control+Enter');
  await sees(page, 'The hive is not started.');
  const [{ id, title }] = await shop.call('listIssues');
  expect(title).toBe('Oil the hinges');

  await page.getByRole('textbox').fill('Half a thou');
  await shop.call('updateIssue', { id, title: 'Oil every hinge' });
  await page.getByRole('heading', { name: 'Oil every hinge' }).waitFor();
  await page.keyboard.type('ght');
  expect(await page.getByRole('textbox').inputValue()).toBe('Half a thought');

  await page.keyboard.press('Escape');
  await page.keyboard.press('/');
  await page.locator('[type=search]:focus').waitFor();
  for (const key of ['Escape', 'j', 'Enter']) await page.keyboard.press(key);
  await page.getByRole('heading', { name: 'Oil every hinge' }).waitFor();
  expect(await page.getByRole('textbox').inputValue()).toBe('Half a thought');

  await page.server.stop();
  await sees(page.getByRole('alert'), 'does not answer');
});

browserTest('the page follows the system into the dark until it is told otherwise, and needs its token', async () => {
  const page = await openPage(project(), { colorScheme: 'dark' });
  const isDark = async () =>
    Number(/\d+/.exec(await page.evaluate('getComputedStyle(document.body).backgroundColor'))) < 99;
  expect(await isDark()).toBe(true);
  await press(page, 'Switch between light and dark');
  await page.reload();
  expect(await isDark()).toBe(false);

  expect((await page.goto(page.server.origin)).status()).toBe(401);
  await sees(page, 'The token is missing');
});

browserTest('1,000 issues are drawn, coloured by state, searched and paged', async () => {
  const shop = project();
  // One tangle of 500, and 100 chains of five.
  const blockersOf = (n) =>
    n < 500 ? [Math.floor(n / 2), Math.floor(n / 7)].filter((m) => m < n) : n % 5 ? [n - 1] : [];
  const issues = Array.from({ length: 1000 }, (_, n) => {
    return { key: `k${n}`, title: `Shelf ${n}.`, depends_on: blockersOf(n).map((m) => `k${m}`) };
  });
  const filed = await shop.call('importIssues', { issues });
  const page = await openPage(shop, { view: 'graph' });
  const nodes = page.locator('.node');
  await until(async () => (await nodes.count()) === 1000);
  expect(await page.locator('.graph g path').count()).toBe(filed.flatMap(({ depends_on }) => depends_on).length);

  const last = nodes.filter({ hasText: 'Shelf 999.' });
  const colour = () => last.evaluate((node) => globalThis.getComputedStyle(node).backgroundColor);
  const whileOpen = await colour();
  await shop.call('overrideIssue', { id: filed[999].id, action: 'escalate' });
  await sees(last, 'escalated');
  expect(await colour()).not.toBe(whileOpen);
  await page.getByRole('searchbox').fill('shelf 77.');
  await until(async () => (await nodes.count()) === 10);
  await nodes.filter({ hasText: 'Shelf 777.' }).click();
  await page.getByRole('link', { name: 'In the graph' }).click();
  await sees(page, '5 of 1,000 issues');

  await page.setViewportSize({ width: 360, height: 740 });
  expect(await fitsItsWindow(page)).toBe(true);
  await goTo(page, 'Issues');
  await press(page, 'Show more (900 left)');
  await sees(page, 'Shelf 800.');
  expect(await fitsItsWindow(page)).toBe(true);
  await press(page, 'escalated 1');
  await sees(page, '1 of 1,000 issues');
});
