import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gitProject } from '../../support/git-project.js';
import { modelProject } from '../../support/model-project.js';
import { shell } from '../../support/model.js';
import { isAlive, until } from '../../support/project.js';
import { temporalOf } from '../../support/temporal.js';

test('agents are dispatched once, speak through the board, and are shown by what the disk holds', async () => {
  const worker = `case $HIVE_AGENT_INDEX in
    0) printf 'A "secret"\\nof mine' | hive board post --topic finding -
       echo '{"category": "discovery", "content": "A secret of the audit"}' >> "$HIVE_NOTES_FILE"
       cp "$HIVE_PROJECT_DIR/README.md" copy.md; git rev-parse 2> git.txt || true ;;
    1) hive board read > seen.txt; hive board post "I wrote ghost.md"; result '{"artifacts": ["seen.txt", "lost.txt"]}' ;;
    3) exit 1 ;;
  esac`;
  const shop = gitProject({ roles: { worker }, settings: { max_agents: 1 } });
  const issue = await shop.create();
  const run = await shop.command(['--json', 'board', 'run', 'Audit it', '--agents', '4', '--name', '../My Audit']);
  expect(run.stderr).toContain('max_agents is 1');
  expect(JSON.parse(run.stdout)).toMatchObject({
    id: 'my-audit',
    state: 'finished',
    entries: 2,
    topics: { finding: 1, general: 1 },
    authors: { 'agent-0': 1, 'agent-1': 1 },
    latest: [{ text: 'A "secret"\nof mine' }, {}],
    artifacts: ['copy.md', 'git.txt', 'seen.txt'],
    members: [
      { state: 'done', missing_files: [], produced_nothing: false },
      { state: 'done', missing_files: ['ghost.md', 'lost.txt'] },
      { state: 'done', produced_nothing: true },
      { state: 'failed' },
    ],
  });
  const artifact = async (path) => (await shop.call('readArtifact', { id: 'my-audit', path })).text;
  expect(await artifact('seen.txt')).toContain('A "secret"');
  expect(await artifact('copy.md')).toBe('A shop.\n');
  expect(await artifact('git.txt')).toContain('not a git repository');
  expect(shop.runs()).toHaveLength(4);
  for (const { prompt } of shop.runs()) expect(prompt).toMatch(/^(?![^]*secret)[^]*dispatched once[^]*Audit it/);
  expect(shop.git('status', '--porcelain')).toBe('');
  expect(await shop.call('status')).toMatchObject({ running: false });
  expect(await shop.show(issue)).toMatchObject({ status: 'open' });

  symlinkSync(join(shop.root, 'README.md'), join(shop.root, '.flock/my-audit/environment/link'));
  for (const path of ['link', '../direction.md', join(shop.root, 'README.md')])
    await expect(artifact(path)).rejects.toThrow('is no file in the environment/');
  await shop.hive('board', 'post', 'my-audit', 'From me', '--topic', 'Scope');
  expect(await shop.hive('board', 'read', '--topic', 'scope')).toMatchObject([{ number: 3, author: 'person' }]);

  shop.setRole('worker', 'exit 1');
  const again = await shop.command(['board', 'run', 'Once more', '--agents', '1', '--name', 'my-audit']);
  expect(again).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('Every agent failed') });
  expect(await shop.call('boardStatus')).toMatchObject({ entries: 0, artifacts: [] });
  expect(shop.read('.flock/my-audit/history/1/environment/copy.md')).toBe('A shop.\n');
});

test('a stop, a deadline, a terminated workflow and a cap each end a swarm and its agents, and say which', async () => {
  const worker = 'raise $HIVE_SWARM_ID; await never';
  const shop = gitProject({ roles: { worker }, settings: { max_tokens_per_day: 100 } });
  await shop.hive('start');
  const begin = async (name) => {
    await shop.call('runBoard', { direction: 'Wait', agents: 1, name, detach: true });
    await shop.raised(name);
  };
  const endOf = (id) => until(async () => (await shop.call('showSwarm', { id })).ended_by);

  await Promise.all(['stopped', 'terminated'].map(begin));
  await expect(begin('stopped')).rejects.toThrow('is still running');
  const late = shop.call('runFlock', { direction: 'Wait', agents: 1, deadline: '3s' });
  const { project: id } = await shop.call('status');
  await (await temporalOf(shop)).workflow.getHandle(`${id}/board/terminated`).terminate();
  expect(await shop.hive('board', 'direct', 'stopped', '--stop')).toMatchObject({
    state: 'stopped',
    ended_by: 'person',
  });
  expect(await late).toMatchObject({ state: 'stopped', ended_by: 'deadline', converged: false });
  expect(await endOf('terminated')).toBe('failure');
  await until(() => JSON.parse(shop.read('.flock/terminated/store/state.json')).state === 'failed');
  await until(() => !shop.runs().some(({ pid }) => isAlive(pid)));

  shop.setRole('worker', `echo $$ > file; result '{"usage": {"input_tokens": 60}}'`);
  const capped = await shop.call('runFlock', { direction: 'Spend', agents: 1 });
  expect(capped).toMatchObject({ ended_by: 'cap', tokens: 120, reason: expect.stringContaining('max_tokens_per_day') });
});

test('bad input exits 2 and starts nothing', async () => {
  const shop = gitProject();
  const refusals = [
    [['board', 'run', 'x', '--agents', '257'], 'from 1 to 256'],
    [['board', 'run', 'x', '--name', '../..'], 'must hold a letter or a digit'],
    [['flock', 'run', 'x', '--algorithm', 'star'], 'one of amorphous, swarm, mesh, auto'],
    [['flock', 'direct', 'x', '--pause'], 'There is no flock "x"'],
  ];
  for (const [args, message] of refusals)
    expect(await shop.command(args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });

  symlinkSync(join(shop.dir, 'user'), join(shop.root, '.flock'));
  await expect(shop.call('runBoard', { direction: 'x' })).rejects.toThrow('is a file or a link');
  rmSync(join(shop.root, '.flock'));
  expect(await shop.call('listSwarms')).toEqual([]);
});

test('the real Claude Code posts with the command that its prompt gives it', async () => {
  const { shop } = await modelProject(({ index, text }) => {
    const [post] = /\S+ board post/.exec(text);
    const [, resultFile] = /one JSON object to `(.+?)`/.exec(text);
    return index === 0
      ? shell(`${post} "It's me"; echo hello > a.md; echo '{"summary": "Fine."}' > ${resultFile}`)
      : undefined;
  });
  const board = await shop.hive('board', 'run', 'Greet', '--agents', '1');
  expect(board).toMatchObject({
    latest: [{ author: 'agent-0', text: "It's me" }],
    members: [{ summary: 'Fine.' }],
    artifacts: ['a.md'],
  });
  expect(readFileSync(join(board.folder, 'environment', 'a.md'), 'utf8')).toBe('hello\n');
});
