/** A word, with quotes and escapes in it, or something that ends a command. `2>&1` is one word. */
const TOKEN = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[<>]&|[^\s;&|()])+|[;&|()\n]/gs;
const QUOTED = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs;
const SHELL = /(^|\/)(ba|da|z)?sh$/;

function unquote(word: string): string {
  return word.replace(
    QUOTED,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\([\\"$`])/g, '$1') ?? escaped ?? '',
  );
}

/** The words of each simple command in a script, looking through `sh -c`. A rough reading, not a shell's. */
export function shellCommands(script: string): string[][] {
  const commands: string[][] = [[]];
  for (const [token] of script.matchAll(TOKEN)) {
    if (/^[;&|()\n]$/.test(token)) commands.push([]);
    else commands.at(-1)?.push(unquote(token));
  }
  return commands.flatMap((words) => {
    const [program, flag = '', inner] = words;
    if (program === undefined) return [];
    return SHELL.test(program) && /^-l?c$/.test(flag) && inner ? shellCommands(inner) : [words];
  });
}
