import { once } from 'node:events';
import { Readable } from 'node:stream';
import { readJsonLines } from '../../../system/backends/json-lines.js';

async function linesOf(chunks) {
  const lines = [];
  const stream = Readable.from(chunks, { objectMode: false });
  readJsonLines(stream, (line) => lines.push(line.value ?? line.text));
  await once(stream, 'end');
  return lines;
}

test('lines survive being cut anywhere, even inside a character', async () => {
  const bytes = [...Buffer.from('{"a":"é"}\r\n\nplain\n12\n{"b":1}')].map((byte) => Buffer.of(byte));
  expect(await linesOf(bytes)).toEqual([{ a: 'é' }, 'plain', '12', { b: 1 }]);
});

test('an overlong line costs only itself', async () => {
  const flood = Array(20).fill(Buffer.alloc(2 ** 20, 'x'));
  expect(await linesOf([...flood, '\n{"a":1}\n'])).toEqual([expect.stringContaining('left out'), { a: 1 }]);
});
