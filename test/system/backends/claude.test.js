import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findPlaceholders, removePlaceholders } from '../../../system/backends/leftovers.js';
import { benchFor, HOLD, sandboxTest, until } from '../../support/backend-bench.js';
import { call, httpError, say, shell, withUsage, write } from '../../support/model.js';

test('a run with a background task is busy, and ends only after the turn that follows it', async () => {
  const bench = await benchFor('claude', [shell(HOLD, { background: true }), say('Waiting.'), say('It ended.')]);
  const run = bench.start();
  await until(() => run.output.includes('Waiting.'));
  expect([run.busy, run.ending]).toEqual([1, undefined]);
  bench.release();
  await run.done;
  expect(run.ending).toEqual({ kind: 'finished', text: 'It ended.' });
  expect(run).toMatchObject({ busy: 0, usage: { input_tokens: 300, output_tokens: 30 } });
});

test("a subagent's tokens count, once", async () => {
  const bench = await benchFor('claude', [call('Agent', { description: 'Look', prompt: 'Look around.' })]);
  const { usage } = await bench.run();
  const { length } = bench.model.requests;
  expect(length).toBeGreaterThanOrEqual(3);
  expect(usage).toMatchObject({ input_tokens: 100 * length, output_tokens: 10 * length });
});

test('it stops itself at the budget', async () => {
  const bench = await benchFor('claude', () => withUsage(shell('true'), { input: 100_000 }));
  const run = await bench.run({ budgetUsd: 0.5, model: 'claude-sonnet-4-5' });
  expect(run.ending).toEqual({ kind: 'over_budget' });
  expect(run.usage.cost_usd).toBeCloseTo(0.6);
});

test('editing is denied unless it is among the allowed tools', async () => {
  const bench = await benchFor('claude', [write('a.txt', 'a')]);
  expect((await bench.run({ allowedTools: ['Read'] })).denied).toEqual(['Write']);
  expect(bench.has('a.txt')).toBe(false);
});

test('a long retry-after is a limit, not a wait', async () => {
  const bench = await benchFor('claude', () => httpError(429, { headers: { 'retry-after': '45' } }));
  const { ending } = await bench.run();
  expect(ending.kind).toBe('limited');
  expect(ending.until).toBeGreaterThan(Date.now() + 30_000);
});

test.each([
  ['no credit', httpError(400, { message: 'Your credit balance is too low to access the API' }), /Add credit/],
  ['an unknown model', httpError(404), /Check the model/],
])('%s needs a person', async (_, step, fix) => {
  const { ending } = await (await benchFor('claude', () => step)).run();
  expect(ending).toEqual({ kind: 'unavailable', reason: expect.stringMatching(fix) });
});

test('no login needs a person', async () => {
  const bench = await benchFor('claude');
  const { ending } = await bench.run({ env: { ...bench.program.env, ANTHROPIC_API_KEY: undefined } });
  expect(ending).toEqual({ kind: 'unavailable', reason: expect.stringContaining('claude auth login') });
});

(process.platform === 'linux' ? test : test.skip)('a sandbox without its programs is unavailable', async () => {
  const bench = await benchFor('claude');
  const { ending } = await bench.run({ sandbox: true, env: { ...bench.program.env, PATH: bench.home } });
  expect(ending).toEqual({ kind: 'unavailable', reason: expect.stringContaining('bubblewrap') });
  expect(bench.model.requests).toEqual([]);
});

sandboxTest("a killed sandbox's placeholders are removed, and a real file of the same kind is not", async () => {
  const bench = await benchFor('claude', [shell(`touch holding; ${HOLD}`)]);
  writeFileSync(join(bench.cwd, '.mcp.json'), '');
  const run = bench.start({ sandbox: true, command: `echo $$ > ../pid; exec ${bench.program.command}` });
  await until(() => bench.has('holding'));
  process.kill(Number(bench.read('../pid')), 'SIGKILL');
  await run.done;
  if (process.platform === 'linux') expect(findPlaceholders(bench.cwd)).toContain('.bashrc');
  removePlaceholders(bench.cwd);
  expect(bench.git('status', '--porcelain', '-uall')).toBe('?? .mcp.json\n?? holding');
});

test("a subagent cannot make a worktree in the user's checkout", async () => {
  const bench = await benchFor('claude', [call('Agent', { description: 'A', prompt: 'B', isolation: 'worktree' })]);
  expect((await bench.run()).denied).toHaveLength(1);
  expect(bench.has('../main/.claude')).toBe(false);
});

test('a resumed run that is stopped has reported its own cost, and no more', async () => {
  const costly = (step) => withUsage(step, { input: 100_000 });
  const bench = await benchFor('claude', [costly(say('One.')), costly(shell('true')), shell(`touch holding; ${HOLD}`)]);
  const model = 'claude-sonnet-4-5';
  const run = bench.start({ model, session: (await bench.run({ model })).session });
  await until(() => bench.has('holding') && run.usage.cost_usd > 0);
  await run.stop();
  expect((await run.done).usage.cost_usd).toBeCloseTo(0.3, 1);
});
