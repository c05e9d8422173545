import { gitProject } from '../../support/git-project.js';
import { browserTest, goTo, openPage, press, region, sees } from './browser.js';

const worker = `
  case $HIVE_SWARM_LOG in
    *board.ndjson)
      await post
      echo '{"author": "agent-0", "topic": "names", "text": "<b>Crumbs</b>"}' >>"$HIVE_SWARM_LOG"
      await never ;;
    *)
      echo "<b>Verse $HIVE_AGENT_INDEX</b>" >"verse-$HIVE_AGENT_INDEX.html"
      echo '{"iteration": 1, "action": "rhyme", "result": "Rhyme '$HIVE_AGENT_INDEX'"}' >>"$HIVE_SWARM_LOG" ;;
  esac`;

browserTest("a flock's logs and artifacts are shown as text, and a board is followed live and stopped", async () => {
  const shop = gitProject({ roles: { worker } });
  const [page] = await Promise.all([openPage(shop, { view: 'swarms' }), shop.hive('start')]);
  await shop.call('runFlock', { direction: 'Write a jingle', name: 'Lied für uns', agents: 2, max_rounds: 1 });
  await page.getByRole('link', { name: 'Write a jingle' }).click();
  await sees(region(page, 'Log'), 'Rhyme 0');
  await page.getByLabel('Whose log').selectOption('agent-1');
  await sees(region(page, 'Log'), 'Rhyme 1');
  await region(page, 'Artifacts').getByText('verse-1.html').click();
  await sees(region(page, 'Artifacts'), '<b>Verse 1</b>');

  await shop.call('runBoard', { direction: 'Name the shop', name: 'names', agents: 1, detach: true });
  await goTo(page, 'Swarms');
  await page.getByRole('link', { name: 'Name the shop' }).click();
  await sees(region(page, 'Log'), 'Nothing is logged yet.');
  shop.raise('post');
  await sees(region(page, 'Log'), '<b>Crumbs</b>');
  page.once('dialog', (question) => question.accept());
  await press(page, 'Stop board');
  await sees(region(page, 'Direction'), 'A person stopped it.');
  expect(await shop.call('showSwarm', { id: 'names' })).toMatchObject({ state: 'stopped' });
});
