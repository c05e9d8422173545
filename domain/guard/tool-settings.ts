// The files, and sections of files, that tell a test runner, a linter or CI what to check.
import { isFixture } from './tests.js';
import { folderOf, isRecord, nameOf, valueAt, wholeFile, type Part, type Tree } from './tree.js';

const CI_FILE =
  /^(\.(github|gitea|forgejo)\/(workflows|actions)\/|\.(ci|circleci|buildkite|woodpecker|gitlab\/ci)\/|\.(gitlab-ci|travis|drone|woodpecker|cirrus|appveyor)\.ya?ml$|(azure|bitbucket)-pipelines\.ya?ml$|Jenkinsfile$)/;

const anyName = (...names: string[]) => new RegExp(`(^|/)(${names.join('|')})$`);
const rc = (tools: string) => String.raw`\.(${tools})(rc(\.\w+)?|ignore)`;
const config = (tools: string) => String.raw`(${tools})(\.[\w-]+)?\.(config|conf|workspace|setup)(\.[\w-]+)?\.\w+`;

/** A runner or linter can be started in ways that cannot be followed, so its settings are always guarded. */
const SETTINGS_FILE = anyName(
  config('jest|vitest|ava|playwright|cypress|karma|wdio|eslint|stylelint|nyc|web-test-runner'),
  rc('mocha|eslint|stylelint|oxlint|nyc|c8|tap|coverage|pylint|shellcheck|bats'),
  String.raw`(biome|\.xo-config|pyrightconfig|jasmine)\.jsonc?|eslint-suppressions\.json|bunfig\.toml`,
  String.raw`\.?(pytest|mypy)\.(ini|toml)|\.?ruff\.toml|\.flake8|pylintrc|noxfile\.py|sitecustomize\.py`,
  String.raw`\.golangci\.\w+|staticcheck\.conf|\.?clippy\.toml|\.config/nextest\.toml|\.cargo/config(\.toml)?|\.shellspec`,
);

/** These have other uses too, and are guarded only if the command runs one of the tools. */
const SETTINGS_IN_USE: [tools: string[], file: RegExp][] = [
  [['tsc', 'tsgo', 'vue-tsc'], anyName(String.raw`[tj]sconfig[\w.-]*\.json`)],
  [['vitest'], anyName(config('vite'))],
  [['prettier'], anyName(rc('prettier'), config('prettier'))],
  [['fmt', 'rustfmt'], anyName(String.raw`\.?rustfmt\.toml`)],
  [['deno'], anyName(String.raw`deno\.jsonc?`)],
  [['turbo', 'nx', 'lerna'], anyName(String.raw`(turbo|nx|lerna|project)\.json`)],
  [['just'], anyName(String.raw`\.?[Jj]ustfile`)],
  [['task'], anyName(String.raw`[Tt]askfile\.ya?ml`)],
  [['pre-commit'], anyName(String.raw`\.pre-commit-config\.yaml`)],
];

const PYTHON_TOOLS = ['pytest', 'coverage', 'ruff', 'mypy', 'pyright', 'pylint', 'flake8', 'tox', 'ty'];
const PYTHON_TOOLS_IN_USE = ['black', 'isort', 'poe', 'hatch.envs', 'pdm.scripts', 'pixi.tasks'];
const PACKAGE_KEYS = [
  'jest',
  'mocha',
  'ava',
  'tap',
  'nyc',
  'c8',
  'xo',
  'standard',
  'eslintConfig',
  'eslintIgnore',
  'stylelint',
  'wireit',
];
const CARGO_KEYS = [
  'lints',
  'workspace.lints',
  'workspace.exclude',
  'workspace.default-members',
  'package.autotests',
  'profile.test',
];
const CARGO_SWITCHES = ['test', 'doctest', 'harness', 'required-features'];
const INI_SECTION = /^(tool:pytest|pytest|flake8|pycodestyle|mypy|coverage:|pylint|tox|testenv)/;
const PYTEST_HOOK = /^((async )?def pytest_|collect_ignore|pytest_plugins)/;

/** The order of keys means nothing. */
const canonical = (value: unknown) =>
  JSON.stringify(value, (_, item: unknown) =>
    isRecord(item) && !Array.isArray(item) ? Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)) : item,
  );
const listOf = (value: unknown): unknown[] => [value ?? []].flat();
const meaningfulLines = (text: string) => text.split('\n').filter((line) => !/^\s*([#;]|$)/.test(line));

function sectionsOf(tree: Tree, path: string, tools: Set<string>): Part[] {
  const part = (what: string, value: unknown): Part => ({ name: `${what} in ${path}`, content: canonical(value) });
  const under = (keys: string[]) =>
    keys.flatMap((key) =>
      valueAt(tree.data(path), key) === undefined ? [] : part(key, valueAt(tree.data(path), key)),
    );
  const members = (list: unknown) =>
    listOf(list).map((one) => ({ ...part(`the member ${String(one)}`, ''), mayBeAdded: !String(one).startsWith('!') }));
  const lines = (pattern: RegExp) =>
    meaningfulLines(tree.text(path)).flatMap(
      (line) =>
        pattern
          .exec(line)
          ?.slice(1, 2)
          .map((key) => part(key, line)) ?? [],
    );
  const isInUse = (key: string) => tools.has(key.split('.')[0]!);

  switch (nameOf(path)) {
    case 'package.json': {
      const workspaces = valueAt(tree.data(path), 'workspaces');
      return [
        ...under([...PACKAGE_KEYS, ...['prettier'].filter(isInUse)]),
        ...members(valueAt(workspaces, 'packages') ?? workspaces),
      ];
    }
    case 'pnpm-workspace.yaml':
      return members(
        /^packages:.*((\n[ \t#-].*|\n$)*)/m.exec(tree.text(path))?.[1]?.match(/(?<=^\s*- +['"]?)[^\s'"]+/gm),
      );
    case '.npmrc':
      return lines(/^\s*(script-shell|ignore-scripts|node-options|if-present|enable-pre-post-scripts|workspace)\s*=/);
    case 'pyproject.toml':
      return under([...PYTHON_TOOLS, ...PYTHON_TOOLS_IN_USE.filter(isInUse)].map((tool) => `tool.${tool}`));
    case 'setup.cfg':
    case 'tox.ini':
      return meaningfulLines(tree.text(path))
        .join('\n')
        .replace(/^deps\s*=.*(\n[ \t].*)*/gm, '')
        .split(/^\[/m)
        .filter((section) => INI_SECTION.test(section))
        .map((section) => part(`[${section.split(']', 1)[0]}]`, section.trim()));
    case 'conftest.py':
      // Fixtures are part of the tests. Hooks choose which tests run, and what counts as passing.
      return meaningfulLines(tree.text(path))
        .join('\n')
        .split(/\n(?=[^\s)\]}])/)
        .flatMap((block) =>
          PYTEST_HOOK.test(block) || /\bcollect_ignore/.test(block)
            ? part(/(pytest_|collect_ignore)\w*/.exec(block)![0], block)
            : [],
        );
    case 'Cargo.toml': {
      const switches = ['lib', 'bin', 'test'].flatMap((kind) =>
        listOf(valueAt(tree.data(path), kind)).flatMap((target) => {
          const values = CARGO_SWITCHES.map((key) => valueAt(target, key));
          return values.some((value) => value !== undefined)
            ? part(`[${kind}]`, [valueAt(target, 'name'), values])
            : [];
        }),
      );
      return [...under(CARGO_KEYS), ...switches, ...members(valueAt(tree.data(path), 'workspace.members'))];
    }
    case 'go.work':
      return members(
        tree
          .text(path)
          .replace(/\/\/.*/g, '')
          .match(/(?<=\s)\.\S*/g),
      );
    case 'go.mod':
      // `go test ./...` leaves out a folder that is a module of its own.
      return path === 'go.mod' ? [] : [{ name: `the module ${folderOf(path)}`, content: '' }];
    default:
      return [];
  }
}

/** The settings among these paths. `tools` are the words of the commands that the gate runs. */
export function settingsIn(tree: Tree, paths: string[], tools: Set<string>): Part[] {
  const inUse = SETTINGS_IN_USE.filter(([names]) => names.some((name) => tools.has(name))).map(([, file]) => file);
  return paths.flatMap((path) => {
    if (!tree.entries.has(path) || isFixture(path)) return [];
    if (CI_FILE.test(path)) return path.endsWith('.md') ? [] : wholeFile(tree, path);
    const isSettings = [SETTINGS_FILE, ...inUse].some((file) => file.test(path));
    // A hook of pytest's sees the tests of every folder.
    const scope = nameOf(path) === 'conftest.py' ? '' : folderOf(path).replace(/(^|\/)(\.\w+|support)$/, '');
    return (isSettings ? [wholeFile(tree, path)] : sectionsOf(tree, path, tools)).map((part) => ({ ...part, scope }));
  });
}
