import { forgeProject } from '../../support/forge-project.js';
import { gitProject } from '../../support/git-project.js';
import { browserTest, goTo, openPage, press, region, sees } from './browser.js';

browserTest('a pasted checklist is previewed and filed, and the first screen tells what came of it', async () => {
  const worker = `printf 'a\\nb\\n' > cart.txt; rm README.md; result '{"status": "success", "summary": "It adds up."}'`;
  const shop = gitProject({ roles: { worker } });
  const page = await openPage(shop, { view: 'new' });
  await press(page, 'A list');
  await page.getByRole('textbox').fill('# Checkout\n- [ ] Add a cart\n  With a subtotal.\n- [x] Old');
  await press(page, 'Preview');
  await sees(region(page, 'Preview'), 'task in Checkout');
  expect(await shop.hive('list')).toEqual([]);
  await press(page, 'File 2 issues');
  await page.getByRole('searchbox').fill('subtotal');
  await sees(page, '1 of 2 issues');

  await shop.run();
  await goTo(page, 'Needs you');
  const digest = region(page, 'Digest');
  await sees(region(digest, 'Checkout'), '2 files, +2 −1');
  await sees(region(digest, 'Checkout'), 'It adds up.');
  expect((await shop.hive('digest', '--peek')).landed).toBe(1);
  await press(digest, 'Mark as read');
  await sees(digest, 'Marked as read');
  await page.reload();
  await sees(digest, '0 issues landed');
  await press(digest, '24 hours');
  await sees(digest, 'Add a cart');
});

browserTest('an open pull request has its link and its wait in the report, the digest and the page', async () => {
  const { shop, waits } = await forgeProject({ kind: 'github', repository: { approvals: 1 } });
  const id = await shop.create('', { title: 'Add a cart' });
  await shop.run();
  await waits(id, 'approval');
  const { pull_request, status_text } = await shop.show(id);
  const { url, number } = pull_request;
  expect(status_text).toBe('in review');
  for (const args of [['report', '--now'], ['digest']])
    expect((await shop.command(args)).stdout.split(`[#${number}](<${url}>) Add a cart`)[1]).toMatch(/^.*approval/);

  const page = await openPage(shop);
  for (const view of ['', 'issues', `issues/${id}`, 'report']) {
    await page.goto(`${page.server.url}#/${view}`);
    await page.reload();
    expect(await page.locator('.pull-request a').getAttribute('href')).toBe(url);
    await sees(page, 'approval');
  }
});
