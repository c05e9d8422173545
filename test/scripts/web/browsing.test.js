// The page in a real browser, on a hive that is stopped.
import { project, until } from '../../support/project.js';
import { browserTest, fitsItsWindow, goTo, isInView, openPage, press, region, sees } from './browser.js';

browserTest('an issue is filed once despite a lost reply, found by keyboard, edited and given a blocker', async () => {
  const shop = project();
  const [oil] = [await shop.create('', { title: 'Buy oil' }), await shop.create('', { title: 'Find the can' })];
  const page = await openPage(shop);
  await sees(page, 'Nothing needs you.');
  await page.keyboard.press('n');
  await page.locator('input:focus').waitFor();
  await page.keyboard.type('Oil the hinges');
  await page.locator('input:focus').evaluate((input) => {
    const clipboardData = new globalThis.DataTransfer();
    clipboardData.items.add(new File([new Uint8Array(3 * 1024 * 1024)], 'hinge.png', { type: 'image/png' }));
    input.dispatchEvent(new globalThis.ClipboardEvent('paste', { clipboardData, bubbles: true }));
  });
  await sees(page, 'hinge.png (3 MB)');
  await page.getByLabel('Add a blocker').fill('BUY');
  await page.getByRole('button', { name: 'Buy oil' }).waitFor();
  await page.keyboard.press('Enter');
  await page.route('**/api/createIssue', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.keyboard.press('Control+Enter');
  await sees(page.getByRole('alert'), 'does not answer');
  await page.keyboard.press('Control+Enter');
  await sees(page, `It depends on ${oil}`);
  const filed = (await shop.call('listIssues')).slice(2);
  expect(filed).toMatchObject([{ title: 'Oil the hinges', depends_on: [oil], attachments: [{ name: 'hinge.png' }] }]);
  const [{ id }] = filed;

  const words = page.getByLabel('Tell its agent something');
  await words.fill('Half a thou');
  await shop.call('updateIssue', { id, title: 'Oil every hinge' });
  await page.getByRole('heading', { name: 'Oil every hinge' }).waitFor();
  await page.keyboard.type('ght');
  expect(await words.inputValue()).toBe('Half a thought');

  await page.keyboard.press('Escape');
  await page.keyboard.press('/');
  await page.locator('[type=search]:focus').waitFor();
  for (const key of ['Escape', 'j', 'Enter']) await page.keyboard.press(key);
  await page.getByRole('heading', { name: 'Oil every hinge' }).waitFor();
  expect(await words.inputValue()).toBe('Half a thought');
  await press(page, 'Send');
  await sees(page.getByRole('status'), 'which no agent is working on');

  await press(page, 'Edit');
  await page.getByLabel('Description').fill('Both doors.');
  await page.getByLabel('Priority').selectOption('high');
  await shop.call('updateIssue', { id, title: 'Oil all hinges' });
  await press(page, 'Save');
  await sees(region(page, 'Description'), 'Both doors.');
  await press(page, 'Stop waiting for Buy oil');
  await sees(page, 'The hive is not started.');
  await page.getByLabel('Add a blocker').fill('can');
  await page.getByRole('button', { name: 'Find the can' }).click();
  await region(page, 'Depends on').getByRole('link', { name: 'Find the can' }).waitFor();
  expect(await shop.show(id)).toMatchObject({ title: 'Oil all hinges', priority: 1, depends_on: [expect.any(String)] });

  await page.server.stop();
  await sees(page.getByRole('alert'), 'does not answer');
  await sees(page.getByRole('banner'), 'unknown');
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
  expect(await page.locator('.node.chain').count()).toBe(10);

  await press(page, 'Zoom in');
  await last.scrollIntoViewIfNeeded();
  const place = await last.boundingBox();
  await last.click();
  await page.getByRole('heading', { name: 'Shelf 999.' }).waitFor();
  await page.goBack();
  await last.waitFor();
  await until(async () => (await last.boundingBox()).y === place.y);
  expect([await last.boundingBox(), await isInView(last)]).toEqual([place, true]);

  await page.getByRole('searchbox').fill('shelf 77.');
  await until(async () => (await nodes.count()) === 10);
  await sees(nodes.filter({ hasText: 'Shelf 377.' }), '2 hidden blockers');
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
