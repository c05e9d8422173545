// How each language names its test files, declares a test, and marks one as skipped or exclusive.

export interface Language {
  extension: RegExp;
  /** The ways to name a file so that a runner finds its tests, wherever it is. */
  namings: RegExp[];
  /** Whether a file of any name in a test folder can be a test. */
  byFolder?: boolean;
  /** Matches comments and strings. The group `comment` tells them apart. */
  inert: RegExp;
  /** The group `name` is the test's. Without one, the next string is its title. */
  declaration: RegExp;
  /** The group `file` matches a mark that is on no one test, and `ahead` one that stands before its test. */
  mark: RegExp;
}

const { raw } = String;
const anyOf = (...patterns: string[]) => new RegExp(patterns.join('|'), 'gm');
const DOUBLE = raw`"(?:\\.|[^"\\\n])*"`;
const SINGLE = raw`'(?:\\.|[^'\\\n])*'`;
const SLASHES = raw`(?<comment>//(?!go:build| \+build).*|/\*[^]*?(?:\*/|$(?![^])))`;
const HASH = raw`(?<comment>(?<!\S)#(?! bats ).*)`;
const JS_SUITE = raw`(?<![\w.$])(?:it|test|describe|context|suite|specify)(?:\.\w+)*?`;

export const languages: Language[] = [
  {
    extension: /\.[cm]?[jt]sx?$/,
    namings: [/\.test\.\w+$/, /\.spec\.\w+$/, /\.(cy|e2e)\.\w+$/, /[_-](test|spec)\.\w+$/, /^test(-.*)?\.\w+$/],
    byFolder: true,
    inert: anyOf(
      SLASHES,
      DOUBLE,
      SINGLE,
      raw`\x60(?:\\[^]|[^\x60\\])*\x60`,
      raw`(?<=[(,=:[] ?)/(?:\\.|\[[^\]\n]*\]|[^/\\\n[])+/`,
    ),
    declaration: anyOf(
      raw`(?:(?<![\w.$])[xf]?(?:it|test|specify)|\b(?:t|Deno)\.test)(?:\.(?!describe|step|before|after|use|extend|set)\w+)*\s*(?:\)(?=\()|(?=\(|\x60))`,
    ),
    mark: anyOf(
      raw`(?<ahead>${JS_SUITE}(?:\.(?:skip|only|todo|failing|fails|fixme|skipIf|runIf)\b|\[)|(?<![\w.$])(?:x(?:it|test|describe|context)|f(?:it|describe))(?=(?:\.each)?\(\s*['"\x60[]))`,
      raw`\b(?:this|t|ctx|context)\.(?:skip|todo)\(`,
      raw`(?<=['"\x60],\s*\{[^{}]{0,80})\b(?:skip|only|todo):(?!\s*false)(?=[^{}]*\},\s*(?:async|function|\(|\w+ =>))`,
      raw`(?<file>^process\.exit\(0?\))`,
    ),
  },
  {
    extension: /\.py$/,
    namings: [/^test_|_test\.py$/, /^tests?\.py$/],
    // No runner collects the methods of a plain class whose name does not begin with Test.
    inert: anyOf(
      raw`(?<comment>#.*|^class (?!Test)\w+:\n(?:[ \t].*\n|\n)*)`,
      raw`"""[^]*?"""|'''[^]*?'''`,
      DOUBLE,
      SINGLE,
    ),
    declaration: anyOf(raw`\bdef (?<name>test\w*)`),
    mark: anyOf(
      raw`(?<ahead>@(?:\w+\.)*(?:skip(?:if|If|Unless)?|xfail|expectedFailure)\b)`,
      raw`(?<file>^pytestmark\b.*\b(?:skip|xfail)|^pytest\.skip\(|\b__test__\s*=\s*False|^(?:sys\.exit|os\._exit)\(0?\))`,
      raw`\b(?:pytest|mark)\.(?:skip|skipif|xfail|importorskip)\b|\.skipTest\(|\braise (?:\w+\.)?SkipTest\b`,
    ),
  },
  {
    extension: /\.go$/,
    namings: [/^[^_.].*(?<!_(?:windows|plan9|js|wasm))_test\.go$/],
    inert: anyOf(SLASHES, DOUBLE, SINGLE, raw`\x60[^\x60]*\x60`),
    declaration: anyOf(
      raw`^func (?:\([^)]*\) )?(?<name>(?:Test(?!Main\b)|Fuzz|Example)(?![a-z])\w*)`,
      raw`\bt\.Run(?=\(")`,
    ),
    mark: anyOf(
      raw`(?:\b(?:t|tb|b|f|s|suite)|\.T\(\))\.Skip(?:f|Now)?\(|\b[FXP](?:It|Describe|Context)\(`,
      raw`(?<file>^//(?:go:build| \+build).*|^func TestMain\b(?![^]*\.Run\(\))|\bos\.Exit\(0\))`,
    ),
  },
  {
    extension: /\.rs$/,
    // Its tests can stand in any file.
    namings: [/\.rs$/],
    inert: anyOf(SLASHES, raw`r#"[^]*?"#`, raw`"(?:\\[^]|[^"\\])*"`, raw`'(?:\\.|[^'\\])'`),
    declaration: anyOf(
      raw`(?:#\[(?:\w+::)*(?:test|rstest|test_case)\b[^]{0,500}?\bfn|#\[cfg\(test\)\]\s*(?:pub )?mod(?= \w+;)) (?<name>\w+)`,
    ),
    mark: anyOf(
      raw`#\[(?:cfg_attr\(.*)?ignore\b`,
      raw`(?<file>#!?\[cfg\((?!test\)\]).*\]\s*(?=mod tests?\b|#\[(?:cfg\(test\)|(?:\w+::)*test)\])|(?<=#\[test\]\s*)#\[cfg\(.*|#!\[cfg\((?:any\(\)|false)\))`,
    ),
  },
  {
    extension: /\.(sh|bash|bats)$/,
    namings: [/\.bats$/, /^test[_-](?!all|ci\b|runner)/, /^(?!run|all).*[_.-](test|spec)\.\w+$/],
    byFolder: true,
    inert: anyOf(HASH, DOUBLE, raw`'[^'\n]*'`),
    declaration: anyOf(raw`^@test\b`, raw`^(?:function )?(?<name>test\w+)(?= ?\(\)| \{)`),
    mark: anyOf(
      raw`(?<=^[ \t]*|(?:&&|\|\||;|then|\{) )(?:skip|startSkipping|exit 77)(?=[ ;]|$)`,
      raw`(?<file>bats:focus|^exit(?: 0)?$(?=\s*\S))`,
    ),
  },
];
