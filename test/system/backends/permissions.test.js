import { permits } from '../../../system/backends/permissions.js';

const mayRun = (command, allowedTools) => permits({ cwd: '/w', allowedTools }, { kind: 'shell', command });

test.each([
  'git stash',
  'make && git stash pop',
  `/bin/bash -lc 'cd a; git -C "my dir" stash -u'`,
  'A=1 /usr/bin/git --no-pager stash',
  'if true; then git stash; fi',
  'echo $(git stash create)',
])('%s is denied even where the shell is allowed', (command) => {
  expect([mayRun(command), mayRun(command, ['Bash'])]).toEqual([false, false]);
});

test.each(['git commit -m "do not; git stash"', 'git add stash', 'echo git stash'])('%s is no stash', (command) => {
  expect(mayRun(command)).toBe(true);
});

test.each([
  ['npm test', true],
  ['npm test -- a.js 2>&1 | git hash-object --stdin', true],
  ['git commit -m "a && b"', true],
  ['ls', true],
  ['ls -l', false],
  ['npm testing', false],
  ['git status; rm a', false],
  ['git add "$(rm a)"', false],
  ['', false],
])('with patterns, %j is allowed: %s', (command, allowed) => {
  expect(mayRun(command, ['Bash(git *)', 'Bash(npm test:*)', 'Bash(ls)'])).toBe(allowed);
});

test.each([
  [['Write'], ['/elsewhere/a'], true],
  [['Edit(./docs/**)'], ['/w/docs/.a/b.md', 'docs/c.md'], true],
  [['Edit(docs/**)'], ['/w/docs/a.md', '/w/docs/../b.md'], false],
  [['Read'], ['/w/a'], false],
])('%j lets an agent edit %j: %s', (allowedTools, paths, allowed) => {
  expect(permits({ cwd: '/w', allowedTools }, { kind: 'edit', paths })).toBe(allowed);
});
