// Tells the secrets in a file such as `.env` from its ordinary settings, which any source file may mention too.

const ASSIGNMENT = /([\w.-]{1,100})["']?[ \t]*[=:][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"',]+))/g;
const SECRET_NAME = /secret|token|passw|pass$|pwd|key|credential|auth$|salt|dsn|webhook/i;
const NAMES_A_PLACE = /(url|uri|path|file|dir|host|name|type)$/i;
const PASSWORD_IN_URL = /:\/\/[^\s:@/]{0,100}:([^\s@/]{1,200})@/g;
const LONG_WORD = /[\w+/-]{20,}/g;
const SHORTEST = 6;

/** Letters and digits alternate in a key far more often than in a name or a path. */
const looksRandom = (word: string) => (word.match(/\d[a-z]|[a-z]\d/gi) ?? []).length >= 3;

export function secretsIn(text: string): string[] {
  const named = [...text.matchAll(ASSIGNMENT)].flatMap(([, name, ...value]) =>
    SECRET_NAME.test(name!) && !NAMES_A_PLACE.test(name!) ? value.join('') : [],
  );
  const passwords = [...text.matchAll(PASSWORD_IN_URL)].map(([, password]) => password!);
  const random = (text.match(LONG_WORD) ?? []).filter(looksRandom);
  return [...new Set([...named, ...passwords, ...random])].filter(
    (text) => text.length >= SHORTEST && !text.includes('\0'),
  );
}

/** Whether at least half of a text's lines are the original's. */
export function isCopyOf(original: string, text: string): boolean {
  const linesOf = (all: string) => all.split('\n').flatMap((line) => line.trim() || []);
  const [known, lines] = [new Set(linesOf(original)), linesOf(text)];
  return 2 * lines.filter((line) => known.has(line)).length >= lines.length;
}
