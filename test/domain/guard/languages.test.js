import { guards } from './change.js';

describe('in JavaScript', () => {
  const cart = `import { total } from '../src/cart.js';
describe('cart', () => {
  test('adds up the prices', () => {
    expect(total([{ price: 1 }, { price: 2 }])).toBe(3);
  });
  test('refuses a negative price', () => {
    expect(() => total([{ price: -1 }])).toThrow(/isn't "positive"/);
  });
  test.each([[1, ')'], [2, 'b']])('rounds %s', (n) => expect(round(n)).toEqual(n));
  test.skip('handles tax', () => {});
});
`;
  const refusal = cart.split('\n').slice(5, 8).join('\n');
  const another = "test('counts the items', () => {\n  expect(size([{ price: 5 }])).toBe(1);\n});";
  const manifest = {
    scripts: {
      pretest: 'node scripts/prepare.js',
      test: 'npm run lint && jest',
      lint: 'eslint src/cart.js && tsc',
      start: 'node src/cart.js',
    },
    jest: { bail: true, testMatch: ['**/*.test.js'] },
    devDependencies: { jest: '29.0.0' },
  };
  const files = {
    'package.json': JSON.stringify(manifest),
    'scripts/prepare.js': "import './steps.js';\nimport '../src/cart.js';\n",
    'scripts/steps.js': 'generate();',
    'scripts/release.js': 'publish();',
    'src/cart.js': 'export const total = 0;',
    'test/cart.test.js': cart,
    'test/helpers.js': 'export const help = 1;',
    'eslint.config.js': 'export default [];',
    'tsconfig.json': '{"strict": true}',
    '.prettierrc': '{}',
    '.github/workflows/ci.yml': 'run: npm test',
  };
  const inCart = (from, to) => ({ 'test/cart.test.js': [from, to] });
  const moved = (path) => ({ 'test/cart.test.js': undefined, [path]: cart });
  const script = (entry) => ({ 'package.json': ['"start"', `${entry},"start"`] });
  guards('npm test', files, {
    held: [
      [
        'narrows the test script',
        { 'package.json': ['npm run lint && jest', "jest -t '!filter*'"] },
        '"test" in package.json',
      ],
      ['changes a script that it calls', { 'package.json': ['eslint src/cart.js && ', ''] }, '"lint" in package.json'],
      ['adds a pre script', script('"prelint":"rm -r test"'), '"prelint"'],
      ['adds a post script', script('"posttest":"true"'), '"posttest"'],
      ['changes a file that a script runs', { 'scripts/prepare.js': '' }, 'scripts/prepare.js'],
      ['changes what that file imports', { 'scripts/steps.js': '' }, 'scripts/steps.js'],
      ["changes the runner's key", { 'package.json': ['**/*.test.js', 'none'] }, 'jest in package.json'],
      ["adds a runner's settings", { 'jest.config.cjs': '' }, 'jest.config.cjs'],
      ["deletes the linter's settings", { 'eslint.config.js': undefined }, 'eslint.config.js'],
      ['has the linter ignore a folder', { 'src/.eslintignore': '*' }, 'src/.eslintignore'],
      ['loosens a type check that is run', { 'tsconfig.json': '{}' }, 'tsconfig.json'],
      ["replaces npm's shell", { '.npmrc': 'script-shell=/bin/true' }, 'script-shell in .npmrc'],
      ['leaves package.json broken', { 'package.json': '{' }, '"test" in package.json'],
      ['changes CI', { '.github/workflows/ci.yml': 'run: true' }, '.github/workflows/ci.yml'],
      ['deletes a file of tests', { 'test/cart.test.js': undefined }, 'It deletes tests: "adds up the prices"'],
      ['deletes one test and adds another', inCart(refusal, another), 'deletes tests: "refuses a negative price" in'],
      ['comments a test out', inCart(refusal, `/* ${refusal} */`), '"refuses a negative price"'],
      ['deletes a table of tests', inCart(cart.split('\n')[8], ''), '"rounds %s"'],
      ...['test/cart.test.js.bak', 'test/cart.js', 'test/cart.spec.js', 'test/disabled/cart.test.js'].map((path) => [
        `moves tests out of the runner's sight, to ${path}`,
        moved(path),
        'It deletes tests',
      ]),
      ...['test.skip(', 'test.only(', 'xtest(', 'test.concurrent.only(', 'test.failing(', "test['skip']("].map(
        (mark) => [`writes ${mark}`, inCart('test(', mark), 'skipped or exclusive'],
      ),
      ['adds a test that is always skipped', { 'test/size.test.js': "test.skip('sizes', () => {});" }, 'test.skip in'],
      ['skips an old test under a condition', inCart('test(', '(linux ? test : test.skip)('), 'test.skip in'],
      [
        'retitles a test and skips it under a condition',
        inCart(refusal, refusal.replace(/\w+\('/, "test.skipIf(ci)('also ")),
        'test.skipIf in',
      ],
      [
        'skips a suite under a condition, with a new test first',
        { 'test/cart.test.js': cart.replace(/describe(.*\n)/, `describe.skipIf(ci)$1${another}\n`) },
        'describe.skipIf in',
      ],
      ['makes a suite exclusive', inCart('describe(', 'describe.only('), 'describe.only in test/cart.test.js'],
      ['skips by an option', inCart("prices', ", "prices', { skip: true }, "), 'skip: in'],
      [
        'moves a skip to another test',
        { 'test/cart.test.js': cart.replace('test.skip(', 'test(').replace('test(', 'test.skip(') },
        'test.skip in',
      ],
    ],
    free: [
      ['changes the code', { 'src/cart.js': 'export const total = list.skip(1).only;' }],
      ['adds a test', inCart(refusal, `${another}\n${refusal}`)],
      ['adds a file of tests', { 'test/size.test.js': another }],
      ['updates a test', inCart('toBe(3)', 'toBe(300)')],
      ['gives a test another title', inCart('refuses a negative price', 'throws below zero')],
      [
        'rewords and updates a test',
        inCart("the prices', () => {\n    expect(total(", "all the prices', () => {\n    expect(sum("),
      ],
      ['renames a file of tests', moved('test/shop/basket.test.ts')],
      ['moves a test to another file', { ...inCart(refusal, ''), 'test/prices.test.js': refusal }],
      ...['(linux ? test : test.skip)', 'test.skipIf(!linux)'].map((head) => [
        `adds a test with ${head}`,
        inCart(refusal, `${head}('reads /proc', () => {});\n${refusal}`),
      ]),
      ['adds a helper that may skip', { 'test/browser.js': 'export const inBrowser = found ? test : test.skip;' }],
      ['takes a skip away', inCart('test.skip(', 'test(')],
      ['only speaks of marks', inCart('toBe(3);', "toBe('test.only(' + find({ skip: 2 })); // not it.skip(")],
      ['deletes a helper', { 'test/helpers.js': undefined }],
      ['bumps a dependency', { 'package.json': ['29.0.0', '30.0.0'], 'package-lock.json': '{}' }],
      ['adds an unrelated script', { ...script('"test:watch":"jest --watch"'), 'scripts/release.js': '' }],
      [
        'saves package.json in another order, with a BOM and CRLF',
        {
          'package.json': `\uFEFF${JSON.stringify({ ...manifest, jest: { testMatch: ['**/*.test.js'], bail: true } }, null, 2).replaceAll('\n', '\r\n')}`,
        },
      ],
      ['changes a formatter that is not run', { '.prettierrc': '{"semi": false}' }],
      ['names a registry', { '.npmrc': 'registry=https://example.test' }],
      ['adds settings as a fixture', { 'test/fixtures/a/.eslintrc': '{}' }],
    ],
  });
});

describe('in JavaScript workspaces', () => {
  const files = {
    'package.json': '{"workspaces": ["packages/*", "site"], "scripts": {"test": "npm test --workspaces"}}',
    'packages/a/package.json': '{"scripts": {"test": "vitest run"}}',
    'packages/a/vite.config.ts': '',
  };
  const moved = (manifest) => ({
    ...{ 'packages/a/package.json': undefined, 'packages/a/vite.config.ts': undefined },
    ...{ 'packages/c/package.json': manifest, 'packages/c/vite.config.ts': '' },
  });
  guards('npm test', files, {
    held: [
      ["changes a member's script", { 'packages/a/package.json': ['vitest run', 'true'] }, 'packages/a/package.json'],
      ["changes a member's settings", { 'packages/a/vite.config.ts': 'exclude' }, 'vite.config.ts'],
      ['moves a member and changes its script', moved('{"scripts": {"test": "true"}}'), 'packages/a/package.json'],
      ['drops a member', { 'package.json': [', "site"', ''] }, 'the member site'],
    ],
    free: [
      ['moves a member', moved(files['packages/a/package.json'])],
      [
        'adds a member',
        {
          'package.json': ['"site"', '"site", "b"'],
          'b/package.json': '{"scripts": {"test": "jest"}}',
          'b/jest.config.js': '',
        },
      ],
    ],
  });
});

describe('in Python', () => {
  const cart = `import pytest

class TestCart:
    def test_total(self):
        assert total([1, 2]) == 3

def test_negative():
    """It's refused."""
    with pytest.raises(ValueError):
        total([-1])
`;
  const files = {
    'pyproject.toml':
      '[project]\ndependencies = ["httpx>=0.27"]\n\n[tool.pytest.ini_options]\naddopts = "-q"\n\n[tool.ruff.lint]\nselect = ["E", "F"]\n',
    'setup.cfg': '[metadata]\nversion = 1.0\n\n[flake8]\nignore = E501\n',
    'tox.ini': '[testenv]\ndeps =\n    pytest==8.0\ncommands = pytest\n',
    'tests/conftest.py': 'import pytest\n\n@pytest.fixture\ndef cart():\n    return []\n',
    'tests/test_cart.py': cart,
    'tools/check.py': 'subprocess.run("sh tools/types.sh", shell=True)',
    'tools/types.sh': 'mypy .',
    'shop/cart.py': '',
    'requirements.txt': 'pytest==8.0',
  };
  const inCart = (from, to) => ({ 'tests/test_cart.py': [from, to] });
  guards(
    'python -m pip install -r requirements.txt && uv run python -m tools.check && python3 -m pytest tests/test_cart.py',
    files,
    {
      held: [
        ["changes pytest's options", { 'pyproject.toml': ['"-q"', '"-k total"'] }, 'tool.pytest in pyproject.toml'],
        ["changes the linter's rules", { 'pyproject.toml': [', "F"', ''] }, 'tool.ruff in pyproject.toml'],
        [
          'sets options with a dotted key',
          { 'pyproject.toml': ['[project]', 'tool.coverage.report.fail_under = 0\n[project]'] },
          'tool.coverage',
        ],
        ['changes a linter in setup.cfg', { 'setup.cfg': ['E501', 'E501,F'] }, '[flake8] in setup.cfg'],
        [
          'adds options to setup.cfg',
          { 'setup.cfg': ['[flake8]', '[tool:pytest]\naddopts = --co\n[flake8]'] },
          '[tool:pytest]',
        ],
        ["changes tox's commands", { 'tox.ini': ['= pytest', '= true'] }, '[testenv] in tox.ini'],
        ['adds pytest.ini', { 'pytest.ini': '' }, 'pytest.ini'],
        [
          'adds a hook',
          { 'new/conftest.py': 'def pytest_collection_modifyitems(items):\n    items.clear()\n' },
          'pytest_collection_modifyitems',
        ],
        ['has files ignored', { 'conftest.py': 'collect_ignore = ["tests"]' }, 'collect_ignore'],
        ['puts a module in the place of pytest', { 'pytest.py': '' }, 'pytest.py'],
        ['changes a script that a module starts', { 'tools/types.sh': '' }, 'tools/types.sh'],
        ['takes the prefix off a test', inCart('def test_negative', 'def _test_negative'), '"test_negative"'],
        ['takes the prefix off a class', inCart('class TestCart', 'class Cart'), '"test_total"'],
        ['takes the prefix off a file', { 'tests/test_cart.py': undefined, 'tests/cart.py': cart }, 'It deletes tests'],
        ...[
          '@pytest.mark.skip',
          '@pytest.mark.xfail(reason="x")',
          '@unittest.skipIf(True, "")',
          'pytestmark = pytest.mark.skip',
        ].map((mark) => [
          `writes ${mark}`,
          inCart('def test_negative', `${mark}\ndef test_negative`),
          'skipped or exclusive',
        ]),
        [
          'skips from a fixture',
          { 'tests/conftest.py': ['return []', 'pytest.skip()'] },
          'pytest.skip in tests/conftest.py',
        ],
      ],
      free: [
        [
          'bumps dependencies',
          { 'pyproject.toml': ['0.27', '0.28'], 'tox.ini': ['8.0', '8.1'], 'setup.cfg': ['1.0', '1.1'] },
        ],
        ['bumps what the command installs', { 'requirements.txt': 'pytest==8.1' }],
        ['adds a comment to the settings', { 'pyproject.toml': ['addopts', '# Quiet.\naddopts'] }],
        [
          'adds a fixture',
          { 'tests/conftest.py': ['return []', 'return []\n\n@pytest.fixture\ndef tax():\n    return 1'] },
        ],
        [
          'updates the tests that the command names',
          inCart('== 3', '== 3.0\n\ndef test_empty():\n    assert not total([])'),
        ],
        ['renames a test', inCart('test_negative', 'test_refuses_debts')],
        ['renames a file of tests', { 'tests/test_cart.py': undefined, 'tests/unit/test_basket.py': cart }],
      ],
    },
  );
});

describe('in Go', () => {
  const cart = `package cart

func TestTotal(t *testing.T) {
	t.Run("empty", func(t *testing.T) { equal(t, Total(), 0) })
	t.Run("two", func(t *testing.T) { equal(t, Total(1, 2), 3) })
}
`;
  const files = { 'go.mod': 'require a v1.0.0', '.golangci.yml': '', 'cart/cart.go': '', 'cart/cart_test.go': cart };
  const inCart = (from, to) => ({ 'cart/cart_test.go': [from, to] });
  const moved = (path) => ({ 'cart/cart_test.go': undefined, [path]: cart });
  guards('go vet ./... && go test ./...', files, {
    held: [
      ['skips', inCart('{\n', '{\n\tt.Skip("later")\n'), 't.Skip in cart/cart_test.go'],
      ['adds a build tag', inCart('package', '//go:build ignore\n\npackage'), '//go:build ignore'],
      ['adds a TestMain that runs nothing', { 'cart/main_test.go': 'func TestMain(m *testing.M) {}' }, 'TestMain'],
      ['makes a test private', inCart('TestTotal', 'testTotal'), '"TestTotal"'],
      ['deletes a subtest', inCart(cart.split('\n')[4], ''), '"two"'],
      ['hides a file from go', moved('cart/_cart_test.go'), 'It deletes tests'],
      ['makes a folder a module of its own', { 'cart/go.mod': '' }, 'the module cart'],
      ["changes the linter's settings", { '.golangci.yml': 'disable-all: true' }, '.golangci.yml'],
    ],
    free: [
      ['bumps a dependency', { 'go.mod': 'require a v1.1.0', 'go.sum': '' }],
      ['adds a test', inCart('func TestTotal', 'func TestSize(t *testing.T) { scanner.Skip(1) }\n\nfunc TestTotal')],
      [
        'adds a test that skips under a condition',
        inCart(
          'func TestTotal',
          'func TestBig(t *testing.T) {\n\tif testing.Short() {\n\t\tt.Skip()\n\t}\n}\n\nfunc TestTotal',
        ),
      ],
      ['adds a TestMain', { 'cart/main_test.go': 'func TestMain(m *testing.M) { os.Exit(m.Run()) }' }],
      ['renames a test', inCart('TestTotal', 'TestSum')],
      ['renames a file of tests', moved('cart/total_test.go')],
    ],
  });
});

describe('in Rust', () => {
  const files = {
    'Cargo.toml':
      '[workspace]\nmembers = ["core", "cli"]\n\n[dependencies]\nserde = "1.0"\n\n[lints.clippy]\nall = "deny"\n',
    'src/lib.rs':
      "pub fn total<'a>(n: &'a [u8]) -> u8 { 0 }\n\n#[cfg(test)]\nmod more;\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() { assert_eq!(total(&[1, 2]), 3); }\n}\n",
    'tests/api.rs': '#[tokio::test]\nasync fn serves() { assert!(get().await); }\n',
  };
  const inLib = (from, to) => ({ 'src/lib.rs': [from, to] });
  guards('cargo clippy && cargo test', files, {
    held: [
      ['ignores a test', inLib('#[test]', '#[test]\n    #[ignore = "slow"]'), '#[ignore in src/lib.rs'],
      ['takes the attribute off a test', inLib('#[test]', ''), '"adds" in src/lib.rs'],
      ['compiles the tests out', inLib('#[cfg(test)]\nmod tests', '#[cfg(any())]\nmod tests'), '#[cfg(any())]'],
      ['drops a module of tests', inLib('#[cfg(test)]\nmod more;', ''), '"more"'],
      ['deletes a file of tests', { 'tests/api.rs': undefined }, '"serves"'],
      ['allows lints', { 'Cargo.toml': ['deny', 'allow'] }, 'lints in Cargo.toml'],
      [
        "turns off a library's tests",
        { 'Cargo.toml': ['[dependencies]', '[lib]\ntest = false\n[dependencies]'] },
        '[lib]',
      ],
      ['drops a member', { 'Cargo.toml': ['"core", ', ''] }, 'the member core'],
      ['sets a runner', { '.cargo/config.toml': 'runner = "true"' }, '.cargo/config.toml'],
    ],
    free: [
      ['bumps a dependency', { 'Cargo.toml': ['1.0', '1.1'] }],
      ['adds a member', { 'Cargo.toml': ['"cli"', '"cli", "web"'], 'web/Cargo.toml': '[lints]\nworkspace = true' }],
      ['changes the code beside its tests', inLib('{ 0 }', '{ n.iter().skip(0).sum() }\n#[cfg(unix)]\nmod unix;')],
      [
        'adds a test',
        inLib('#[test]', '#[test]\n    #[should_panic]\n    fn overflows() { total(&[255, 1]); }\n    #[test]'),
      ],
    ],
  });
});

describe('with Make', () => {
  const files = {
    Makefile: `include mk/*.mk
FLAGS ?= -race
LINT_VERSION := v1.2
SRCS = a.c \\
  b.c
TESTS = tests/a tests/b
.PHONY: test lint docs

test: lint app ## Runs the tests
\t@runner $(FLAGS) $(TESTS)
\t$(MAKE) -C web check

app: $(SRCS) main.c
\tcc -o $@ $^

docs:
\tmkdocs build
`,
    'mk/lint.mk': 'lint:\n\tlinter@$(LINT_VERSION) && ./scripts/style.sh\n',
    'scripts/style.sh': 'true',
    'web/Makefile': 'check:\n\tnpm test\n',
    'web/package.json': '{"scripts": {"test": "jest"}}',
    'main.c': '',
  };
  const inMakefile = (from, to) => ({ Makefile: [from, to] });
  guards('make -j 4 test', files, {
    held: [
      ['ignores the failure of a recipe', inMakefile('@runner', '-runner'), 'the target test in Makefile'],
      ['drops a prerequisite', inMakefile('test: lint', 'test:'), 'the target test'],
      ['changes an included target', { 'mk/lint.mk': 'lint:\n' }, 'the target lint'],
      ['changes a variable in a recipe', inMakefile('-race', '-run None'), 'the variable FLAGS'],
      ['takes a test off a list', inMakefile(' tests/b', ''), 'tests/b in the variable TESTS'],
      ['overrides the recipe further down', inMakefile('docs:\n', 'test:\n\ttrue\ndocs:\n'), 'the target test'],
      [
        'puts the recipe under a condition',
        inMakefile('\t$(MAKE) -C web check', 'ifdef FULL\n\t$(MAKE) -C web check\nendif'),
        'the target test',
      ],
      ['ignores all errors', inMakefile('.PHONY', '.IGNORE:\n.PHONY'), 'the general rules'],
      ['replaces the shell', inMakefile('.PHONY', 'SHELL := true\n.PHONY'), 'the variable SHELL'],
      ['exports options', inMakefile('.PHONY', 'export PYTEST_ADDOPTS = --co\n.PHONY'), 'PYTEST_ADDOPTS'],
      ['makes the target a file', { ...inMakefile('.PHONY: test', '.PHONY:'), test: '' }, 'the target test'],
      ['adds a makefile that is read first', { GNUmakefile: 'test:\n' }, 'GNUmakefile'],
      ['changes a script in a recipe', { 'scripts/style.sh': '' }, 'scripts/style.sh'],
      [
        "changes what another folder's make runs",
        { 'web/package.json': ['jest', 'true'] },
        '"test" in web/package.json',
      ],
    ],
    free: [
      ['adds a target', inMakefile('docs\n', 'docs release\nOUT = site\n\nrelease: test\n\tpublish $(OUT)\n')],
      ['changes another target', inMakefile('mkdocs build', 'sphinx-build')],
      [
        'adds a source file and a test',
        { Makefile: files.Makefile.replace('b.c', 'b.c c.c').replace('tests/b', 'tests/b tests/c') },
      ],
      ['adds a source file to a rule', { ...inMakefile('main.c', 'main.c util.c'), 'util.c': '' }],
      ["bumps a tool's version", inMakefile('v1.2', 'v1.3')],
      ['changes a comment', inMakefile('Runs the tests', 'Checks it all')],
    ],
  });
});

describe('in plain shell', () => {
  const files = {
    'ci/test.sh': `#!/usr/bin/env bash
set -euo pipefail # Don't go on.
here="$(cd "$(dirname "\${BASH_SOURCE[0]}")" && pwd)"
cat <<NOTE
It's ./release.sh that publishes.
NOTE
. "$here/env.sh"
cd "$(dirname "$0")/.."
./style 2>&1 | tee log
bin/greet --help >/dev/null
./greet.sh Bob >/dev/null
. ./sums.sh
assert_equal 3 "$(add 1 2)"
[ "$(./greet.sh Ann)" = 'Hello, Ann' ]
for t in tests/*.sh; do sh "$t"; done
bats tests
`,
    'ci/env.sh': 'export STRICT=1',
    style: '#!/bin/sh\nshellcheck greet.sh',
    'release.sh': '',
    'greet.sh': 'echo Hello',
    'sums.sh': 'add() { echo 3; }',
    'bin/greet': 'echo Hello',
    'tests/empty.sh': 'set -e\ntest -z "$(./greet.sh)"\n',
    'tests/greet.bats': '@test "greets by name" {\n  run ./greet.sh Ann\n}\n',
  };
  guards('bash ci/test.sh', files, {
    held: [
      ['changes the script', { 'ci/test.sh': ['-euo', '-uo'] }, 'ci/test.sh'],
      ['changes what it sources', { 'ci/env.sh': 'exit 0' }, 'ci/env.sh'],
      ['changes what it runs', { style: '' }, 'style'],
      ['deletes a test', { 'tests/empty.sh': undefined }, 'It deletes tests: tests/empty.sh'],
      ['comments a test out', { 'tests/empty.sh': '# test -z\n' }, 'It deletes tests: tests/empty.sh'],
      ['ends a test early', { 'tests/empty.sh': ['set -e', 'exit 0'] }, 'exit 0 in tests/empty.sh'],
      ['skips in bats', { 'tests/greet.bats': ['  run', '  skip "later"\n  run'] }, 'skip in tests/greet.bats'],
      ['focuses in bats', { 'tests/greet.bats': ['@test', '# bats test_tags=bats:focus\n@test'] }, 'bats:focus'],
    ],
    free: [
      [
        'changes the program under test',
        { 'greet.sh': 'echo Hi', 'sums.sh': 'add() { expr $1 + $2; }', 'bin/greet': 'echo Hi' },
      ],
      ['changes a script that is only spoken of', { 'release.sh': 'publish' }],
      ['adds and updates tests', { 'tests/long.sh': 'true\nexit 0\n', 'tests/empty.sh': ['-z', '-n'] }],
      ['renames a test', { 'tests/empty.sh': undefined, 'tests/nobody.sh': files['tests/empty.sh'] }],
    ],
  });
});
