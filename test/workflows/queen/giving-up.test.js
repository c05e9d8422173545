import { says } from '../../support/fake-agents.js';
import { fakeProject } from '../../support/fake-project.js';
import { until } from '../../support/project.js';
import { signalUntilContinued, workflowOf } from '../../support/temporal.js';

const limited = says({ kind: 'limited', reason: 'A usage limit.', until: Date.now() + 86_400_000 });
const loggedOut = says({ kind: 'unavailable', reason: 'No login.' });
const queen = says({ issues: [{ title: 'Lay the floor' }] });
const voters = ['a', 'b', 'out'].map((id) => ({ id, role: 'collective-intelligence' }));

test.each([
  ['is limited', limited],
  ['has no login', loggedOut],
])('a goal is planned and carried out without a scout that %s', async (_, scout) => {
  const shop = fakeProject({ roles: { queen, scout }, settings: { retry_delay: '1h' } });
  expect(await shop.hive('plan', 'Build a shed')).toMatchObject({ state: 'proposed' });
  expect((await shop.run('Build a barn', '--yes')).this_run.landed).toHaveLength(1);
});

test('a vote is decided without a voter that needs a person', async () => {
  const vote = async (run) =>
    run.agent === 'out'
      ? loggedOut()
      : until(async () => (await shop.events('ballot')).length).then(says({ vote: 'yes' }));
  const shop = fakeProject({
    team: voters,
    roles: { 'collective-intelligence': vote },
    settings: { retry_delay: '1h' },
  });
  const { approved, votes } = await shop.hive('vote', 'Shall we?');
  expect([approved, votes.map(({ vote }) => vote)]).toEqual([true, ['yes', 'yes', 'silent']]);
});

test('a vote that waits out a long limit starts a new history, and stays open', async () => {
  const shop = fakeProject({ team: voters.slice(0, 1), roles: { 'collective-intelligence': limited } });
  await shop.hive('start');
  const { id } = await shop.call('holdVote', { question: 'Shall we?', detach: true });
  await until(async () => (await shop.events('waiting')).length > 0);
  const workflow = await workflowOf(shop, `vote/${id}`);
  await signalUntilContinued(workflow);
  expect([(await workflow.describe()).status.name, (await shop.call('showVote', { id })).approved]).toEqual([
    'RUNNING',
    null,
  ]);
});
