import { statSync } from 'node:fs';
import { resolve } from 'node:path';

const INTERPRETER = String.raw`(?:(?:ba|z|da)?sh|node|tsx|python[\d.]*|ruby|perl)\s+`;
/** Leading variables and an interpreter, then the word that names the program, quoted or not. */
const PROGRAM = new RegExp(
  String.raw`^(\s*(?:\w+=\S*\s+)*(${INTERPRETER})?)(?:"([^"$]+)"|'([^']+)'|([^\s'"$;&|<>~]+))(?=\s|$)`,
);

export const shellQuote = (word: string) => `'${word.replaceAll("'", String.raw`'\''`)}'`;

/** The command with its program, if that is a relative path, found in the user's checkout: agents can edit a worktree. */
export function fromCheckout(root: string, command: string): string {
  const [whole, lead, interpreter, ...forms] = PROGRAM.exec(command) ?? [];
  const path = forms.find(Boolean);
  if (!whole || !path || path.startsWith('/')) return command;
  const isScript =
    interpreter && !path.startsWith('-') && statSync(resolve(root, path), { throwIfNoEntry: false })?.isFile();
  return path.includes('/') || isScript
    ? lead + shellQuote(resolve(root, path)) + command.slice(whole.length)
    : command;
}

/** The file or the name on PATH that a command runs, if that can be told without a shell. */
export function programOf(root: string, command: string): string | undefined {
  const word = PROGRAM.exec(fromCheckout(root, command))?.slice(3).find(Boolean);
  return word?.startsWith('-') || word?.includes('=') ? undefined : word;
}
