import { gitProject } from '../../support/git-project.js';
import { browserTest, card, openPage, press, region, sees } from './browser.js';

browserTest(
  "follow-ups are filed and dismissed on their cards, and an issue's view has its agent's prompt",
  async () => {
    const shop = gitProject();
    const follow_ups = [{ title: 'Fix the rounding', description: 'It loses a cent.' }, { title: 'Drop the banner' }];
    await shop.create(`touch tax; result '${JSON.stringify({ status: 'success', follow_ups })}'`, { title: 'Add tax' });
    await shop.run();
    const page = await openPage(shop);

    await press(card(page, 'It loses a cent.'), 'File issue');
    await sees(card(page, 'Fix the rounding'), 'filed as h-');
    await press(card(page, 'Drop the banner'), 'Dismiss');
    await sees(page, 'Nothing needs you.');
    expect(await shop.hive('list', '--todo')).toMatchObject([{ title: 'Fix the rounding' }]);

    await card(page, 'Drop the banner').getByRole('link', { name: 'Add tax' }).click();
    await page.getByText('What its agents were given').click();
    await page.getByText('as worker').click();
    expect(await region(page, `What ${shop.runs()[0].agent} was given`).textContent()).toBe(shop.runs()[0].prompt);
  },
);
