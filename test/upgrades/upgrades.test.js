import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { execa, project, put } from '../support/project.js';
import { fixtures, packageRoot } from './fixtures.js';

const histories = fixtures('.json').map(({ name, read }) => ({ workflowId: name, history: JSON.parse(read()) }));
const startOf = ({ history }) => history.events[0].workflowExecutionStartedEventAttributes;

test('every workflow has a saved history, and one goes across a continue-as-new', () => {
  const index = readFileSync(join(packageRoot, 'workflows', 'index.ts'), 'utf8');
  const exported = [...index.matchAll(/export \{(.*)\}/g)].flatMap(([, names]) => names.match(/\w+/g));
  expect(new Set(histories.map((saved) => startOf(saved).workflowType.name))).toEqual(new Set(exported));
  const ended = histories.map(({ history }) => history.events.at(-1).workflowExecutionContinuedAsNewEventAttributes);
  const next = ended.find(Boolean).newExecutionRunId;
  expect(histories.map((saved) => startOf(saved).originalExecutionRunId)).toContain(next);
});

test('the saved histories replay against the shipped workflows, and one in which an issue did something else does not', async () => {
  const saved = JSON.stringify(histories.find(({ workflowId }) => workflowId.includes('issue-escalated')));
  const forged = { ...JSON.parse(saved.replaceAll('"runAgent"', '"runErrand"')), workflowId: 'forged' };
  const input = JSON.stringify([...histories, forged]);
  const { stdout } = await execa(process.execPath, [join(packageRoot, 'test', 'upgrades', 'replay.js')], { input });
  expect(JSON.parse(stdout)).toEqual([
    ...histories.map(({ workflowId }) => ({ workflowId })),
    { workflowId: 'forged', error: expect.stringContaining('DeterminismViolationError') },
  ]);
});

test.each(fixtures('.db'))('the ledger $name opens, and its open issue is worked on', async ({ read }) => {
  const shop = project();
  const file = join(shop.env.HIVE_HOME, 'ledger.db');
  put(file, read());
  const database = new Database(file);
  database.exec(`UPDATE projects SET path = '${shop.root}'; PRAGMA journal_mode = WAL`);
  database.close();

  const byTitle = Object.fromEntries((await shop.hive('list')).map((issue) => [issue.title, issue]));
  expect(byTitle['Raise the walls']).toMatchObject({ status: 'finalized', depends_on: [byTitle['Lay the floor'].id] });
  expect((await shop.hive('show', byTitle['Square the circle'].id)).attempts).toHaveLength(3);
  expect(await shop.hive('notes', 'north')).toMatchObject([{ content: 'The shed faces north.' }]);
  expect(await shop.run()).toMatchObject({ counts: { escalated: 1, open: 0 } });
  expect(shop.landed()).toEqual([byTitle['Sweep up'].id]);
});
