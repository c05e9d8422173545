import { addressOf, denialIn, mayReach } from '../../domain/sandbox.js';
import { settingsSchema } from '../../domain/settings.js';

test.each([
  ['https://example.com', true],
  ['http://EXAMPLE.com./', true],
  ['https://example.com:22', false],
  ['https://www.example.com', false],
  ['https://a.b.example.org', true],
  ['https://example.org', false],
  ['https://notexample.org', false],
  ['https://example.com@example.net', false],
  ['http://localhost:5432', true],
  ['http://localhost:5433', false],
])('whether %s may be reached: %s', (url, expected) => {
  expect(mayReach(['example.com', '*.example.org', 'localhost:5432'], addressOf(url))).toBe(expected);
});

test.each([
  ["Error: EROFS: read-only file system, mkdir '/opt/tool'", /^writing \/opt\/tool\..*sandbox_writable/],
  ['/bin/sh: 1: cannot create /opt/a: Read-only file system', /^writing \/opt\/a\./],
  ['cat: /keys/a: No such file or directory', /^reading \/keys\/a\./],
  ['Error: connect ECONNREFUSED 127.0.0.1:5432', /"localhost:5432" to sandbox_domains/],
  ['cat: /other/a: No such file or directory', /^none$/],
])('the denial in "%s" is named with its setting', (line, expected) => {
  expect(denialIn(line, (path) => path.startsWith('/keys/')) ?? 'none').toMatch(expected);
});

test('sandbox takes "all" in any case, and sandbox_domains takes only hosts', () => {
  expect(settingsSchema.parse({ sandbox: 'ALL', sandbox_domains: 'Example.com, localhost:5432' })).toMatchObject({
    sandbox: 'all',
    sandbox_domains: ['example.com', 'localhost:5432'],
  });
  for (const entry of ['https://example.com', '*', 'localhost:70000'])
    expect(settingsSchema.safeParse({ sandbox_domains: [entry] }).error.message).toContain('must be a host');
});
