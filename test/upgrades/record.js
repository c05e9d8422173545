// `npm run fixtures` records this version's fixtures. Those of a released version are never recorded again.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import Database from 'libsql';
import { forgeProject } from '../support/forge-project.js';
import { homeProject, Host } from '../support/hosts.js';
import { project, until } from '../support/project.js';
import { signalUntilContinued, temporalOf } from '../support/temporal.js';
import { fixturesFolder, version } from './fixtures.js';
import { savedHistory, tracesIn } from './traces.js';

const plan = {
  issues: [
    { key: 'a', title: 'Lay the floor' },
    { title: 'Raise the walls', depends_on: ['a'] },
  ],
};

function openShop() {
  return project({
    settings: { notify_command: 'true', report_interval: '5s', max_retries: 1, max_agent_switches: 1 },
    team: [
      { id: 'a' },
      { id: 'b' },
      { id: 'queen', role: 'queen' },
      { id: 'critic', role: 'critic' },
      { id: 'voter', role: 'collective-intelligence' },
    ],
    roles: {
      queen: `result '${JSON.stringify({ ...plan, answer: null, summary: 'All is built.' })}'`,
      critic: `result '{"status": "pass"}'`,
      'collective-intelligence': `result '{"vote": "yes", "choice": "1"}'`,
    },
  });
}

/** Gives the issues whose histories are worth keeping, by the name of their file. */
async function work(shop) {
  const issues = {
    escalated: await shop.create('fail', { title: 'Square the circle' }),
    'sent-back': await shop.create('[ $HIVE_ATTEMPT = 1 ] && touch bad || { rm bad; touch good; }'),
    limited: await shop.create(`touch late; raised limited || { raise limited; result '{"status": "rate_limited"}'; }`),
    candidates: await shop.create('', { candidates: 2 }),
    steered: await shop.create(
      `raised asked || { raise asked; result '{"status": "blocked", "blockers": ["Which colour?"]}'; }; touch teal`,
    ),
    canceled: await shop.create('raise working; await never'),
  };
  await shop.hive('start');
  await shop.raised('working');
  await shop.hive('cancel', issues.canceled);
  await until(async () => (await shop.events('blocked')).length > 0);
  const client = await temporalOf(shop);
  await client.workflow.getHandle((await shop.show(issues.steered)).workflow_id).signal('tell', 'Teal.');
  await shop.run('Build a shed', '--yes');
  await shop.hive('vote', 'Is the shed sound?');

  shop.setRole('worker', 'true');
  await shop.hive('board', 'run', 'Name the shed.', '--agents', '2');
  await shop.hive('flock', 'run', 'Paint the shed.', '--agents', '2', '--max-rounds', '2');
  return issues;
}

/** A second machine takes an issue, while the home's one slot is in use. */
async function workOnHost() {
  const home = homeProject();
  await home.create('raise occupied; await never');
  await home.hive('start');
  await home.raised('occupied');
  await new Host(home, 'spare').start();
  await home.reaches(await home.create(), 'finalized');
  return home;
}

/** A ticket becomes a pull request, which is revised once and merged. */
async function workOnForge() {
  const settings = { intake_label: 'hive', auto_merge: true, forge_poll_interval: '2s' };
  const { shop, forge, waits, replied } = await forgeProject({ kind: 'github', settings });
  await forge.openTicket({ title: 'Hang the door', labels: ['hive'] });
  await shop.hive('start');
  const { id } = await until(async () => (await shop.hive('list'))[0]);
  const { number, head } = await waits(id, 'more approval');
  await forge.requestChanges(number, 'Why this way round?');
  await replied(number, 1);
  await Promise.all([forge.check(head), forge.approve(number)]);
  await shop.reaches(id, 'finalized');
  await shop.run();
  const { watcher, intake, issue, refinery } = await firstWorkflows(shop);
  await shop.hive('stop');
  return { watcher, intake, 'issue-pull-request': issue, 'refinery-pull-request': refinery };
}

/** The first workflow of each type. */
async function firstWorkflows(shop) {
  const [client, { project: name }] = await Promise.all([temporalOf(shop), shop.call('status')]);
  const handles = {};
  for await (const { type, workflowId, runId } of client.workflow.list({ query: `TaskQueue = 'hive/${name}'` })) {
    // The list is newest first.
    handles[type] = client.workflow.getHandle(workflowId, runId);
  }
  return handles;
}

async function histories(shop, issues, home, onForge) {
  const { issue, dispatch, ...others } = await firstWorkflows(shop);
  const { host, introduction } = await firstWorkflows(home);
  const latest = (workflowId) => dispatch.client.getHandle(workflowId);
  await signalUntilContinued(latest(dispatch.workflowId));
  const handles = {
    ...others,
    ...onForge,
    host,
    introduction,
    issue,
    dispatch,
    'dispatch-continued': latest(dispatch.workflowId),
  };
  for (const [kind, id] of Object.entries(issues)) handles[`issue-${kind}`] = latest((await shop.show(id)).workflow_id);

  const files = {};
  for (const [name, handle] of Object.entries(handles)) files[`${name}.json`] = await savedHistory(handle);
  return files;
}

function ledger(shop) {
  const copy = join(shop.dir, 'copy.db');
  const database = new Database(join(shop.env.HIVE_HOME, 'ledger.db'));
  database.exec(`UPDATE projects SET path = '/shop'; VACUUM INTO '${copy}'; UPDATE projects SET path = '${shop.root}'`);
  database.close();
  return readFileSync(copy);
}

test(`the fixtures of ${version} are recorded`, async () => {
  const shop = openShop();
  const files = await histories(shop, ...(await Promise.all([work(shop), workOnHost(), workOnForge()])));
  await shop.hive('stop');
  await shop.hive('note', 'The shed faces north.');
  await shop.create('', { title: 'Sweep up' });
  files['ledger.db'] = ledger(shop);
  expect(
    Object.entries(files)
      .filter(([, bytes]) => tracesIn(bytes).length > 0)
      .map(([name]) => name),
  ).toEqual([]);

  const folder = join(fixturesFolder, version);
  mkdirSync(folder, { recursive: true });
  // The subfolder is record-running.js's.
  for (const name of readdirSync(folder)) if (name.endsWith('.gz')) rmSync(join(folder, name));
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, `${name}.gz`), gzipSync(bytes));
}, 600_000);
