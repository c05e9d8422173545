import { modelProject, succeed } from '../../support/model-project.js';
import { say, shell, withUsage } from '../../support/model.js';
import { execa } from '../../support/project.js';

const WAIT = 'touch "$TEST_DIR/flags/busy"; until [ -e "$TEST_DIR/flags/go" ]; do sleep 0.05; done';

test("a person opens a taken Claude Code's conversation, which goes on past a cost cap that is raised in mid-run", async () => {
  const dear = () => withUsage(shell('true'), { input: 100_000, output: 10_000 });
  const steps = [
    shell(WAIT),
    say('To wait for a flag.'),
    shell(`rm "$TEST_DIR/flags/busy"; ${WAIT.replace('busy', 'again')}`),
    dear(),
    dear(),
    succeed(),
  ];
  const { shop, model } = await modelProject(() => steps.shift(), { settings: { max_cost_usd_per_issue: 0.2 } });
  const id = await shop.create('', { title: 'Paint the fence' });
  await shop.hive('start');
  await shop.raised('busy');

  const { path, conversation } = await shop.hive('take', id);
  const options = { cwd: path, env: shop.env, extendEnv: false, input: 'What were you doing?' };
  expect((await execa('sh', ['-c', `${conversation.command} --print`], options)).stdout).toBe('To wait for a flag.');
  expect(model.requests.at(-1).text).toMatch(/Paint the fence[^]*What were you doing/);

  await shop.hive('resume', id);
  await shop.raised('again');
  expect(model.requests.at(-1).text).toContain('What were you doing');
  shop.configure({ max_cost_usd_per_issue: 100 });
  await shop.hive('start');
  shop.raise('go');
  expect(await shop.reaches(id, 'finalized')).toMatchObject({ attempts: [{ outcome: 'success' }] });
});
