import type { Readable } from 'node:stream';

/** Room for a tool result with images in it. */
const MAX_LINE_CHARACTERS = 16 * 2 ** 20;

export type Line = { kind: 'json'; value: object } | { kind: 'text'; text: string };

function parse(text: string): Line {
  try {
    const value: unknown = JSON.parse(text);
    if (typeof value === 'object' && value !== null) return { kind: 'json', value };
  } catch {
    // Not every line is the protocol: a user's wrapper script may print too.
  }
  return { kind: 'text', text };
}

/** Unlike `readline`, this drops an overlong line instead of holding it, so no program can fill hive's memory. */
export function readJsonLines(stream: Readable, take: (line: Line) => void): void {
  let line = '';
  let length = 0;

  function extend(text: string): void {
    length += text.length;
    line = length > MAX_LINE_CHARACTERS ? '' : line + text;
  }

  function finish(): void {
    if (length > MAX_LINE_CHARACTERS) take({ kind: 'text', text: `[A line of ${length} characters was left out.]` });
    else if (line.trim()) take(parse(line));
    line = '';
    length = 0;
  }

  stream.setEncoding('utf8').on('end', finish);
  stream.on('data', (chunk: string) => {
    chunk.split('\n').forEach((piece, index) => {
      if (index > 0) finish();
      extend(piece);
    });
  });
}
