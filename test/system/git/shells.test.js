import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { gitShells } from '../../../system/git/shells.js';
import { gitEnvironment } from '../../support/git-version.js';

const shells = gitShells(gitEnvironment('/usr/bin:/bin'));
afterAll(() => shells.stop());

const cwd = mkdtempSync(join(process.env.TEST_ROOT, "it's $HOME "));
const run = (args, more) => shells.run({ cwd, config: [], args, env: {}, ...more });
/** Git runs an alias that begins with `!` as a shell command. */
const runScript = (script, args, more) => run(['x', ...args], { config: [`alias.x=!${script}`], ...more });

const pieces = [
  "'",
  '"',
  '\\',
  '\\0',
  '\\c',
  '%s',
  '$(exit 1)',
  '`',
  '\n',
  '\r',
  ' ',
  '*',
  '}',
  '-n',
  '1',
  'é',
  '字',
  '\x81',
];
const textOf = (some) => fc.array(fc.constantFrom(...some)).map((parts) => parts.join(''));

test('arguments, variables and input reach git exactly as they are', () =>
  fc.assert(
    fc.asyncProperty(textOf(pieces), textOf(pieces), textOf([...pieces, '\0']), async (word, value, input) => {
      const exit = await runScript('cat; printf "|%s|%s" "$VALUE"', [word], { env: { VALUE: value }, input });
      expect(exit).toEqual({ code: 0, stdout: `${input}|${value}|${word}`, stderr: '' });
    }),
    { seed: 1, numRuns: 100 },
  ));

test('commands that run at once each get their own output, errors and exit code, however long', async () => {
  const input = '字\0\n'.repeat(300_000);
  const exits = await Promise.all([1, 2, 3].map((n) => runScript(`cat; echo no ${n} >&2; exit ${n}`, [], { input })));
  expect(exits.map((exit) => ({ ...exit, stdout: exit.stdout === input }))).toEqual(
    [1, 2, 3].map((n) => ({ code: n, stdout: true, stderr: `no ${n}` })),
  );
});

test('a variable lasts for one command, and a command without input reads none', async () => {
  await runScript('true', [], { env: { VALUE: 'first' } });
  expect((await runScript('cat; echo "[$VALUE]"', [])).stdout).toBe('[]\n');
});

test('an argument with a NUL is refused', () => expect(run(['log', 'a\0b'])).rejects.toThrow('holds a NUL'));

test('when a shell is killed its command fails, and the next gets a new shell', async () => {
  // The shell leads its process group.
  const killing = runScript('kill -s KILL $(ps -o pgid= -p $$)', []);
  await expect(killing).rejects.toThrow('The shell that runs git has ended.');
  expect((await run(['version'])).stdout).toMatch(/^git version/);
});
