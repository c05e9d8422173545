import fc from 'fast-check';
import { fitMessages } from '../../domain/agents/messages.js';
import { commonResult, parseResultText, resultSchemas } from '../../domain/agents/results.js';
import { list, text } from '../../domain/fields.js';
import { byteLength, cutTo } from '../../domain/limits.js';
import { holds } from '../support/property.js';

const KB = 1024;

test('a text is cut between characters, within its limit, and says so', () => {
  holds(fc.tuple(fc.string({ unit: 'binary' }), fc.nat(30)), ([whole, bytes]) => {
    if (byteLength(whole) <= bytes) return cutTo(whole, bytes) === whole;
    const [, kept] = /^(.*)… \[cut at .*\]$/s.exec(cutTo(whole, bytes));
    return whole.startsWith(kept) && kept.isWellFormed() && byteLength(kept) <= bytes;
  });
});

test('of twenty long messages the newest are whole, and a short old one is not crowded out', () => {
  const long = Array.from({ length: 20 }, (_, index) => ({ text: `${index} `.padEnd(90 * KB, 'x') }));
  const [first, ...rest] = fitMessages([{ text: 'Use tabs.' }, ...long]);
  expect(first.text).toBe('Use tabs.');
  expect(rest.slice(18)).toEqual(long.slice(18));
  expect(rest.slice(0, 18)).toEqual(
    long.slice(0, 18).map(({ text }) => ({ text: `${text.slice(0, KB)}… [cut at 1 KB]` })),
  );
});

test.each([
  ['work', 'commit_message', 16],
  ['work', 'blockers', 16],
  ['plan', 'question', 16],
  ['answer', 'answer', 64],
  ['vote', 'reason', 64],
  ['critique', 'reasons', 64],
  ['any', 'summary', 64],
])('in a result of %s, %s is cut at %i KB', (task, key, kb) => {
  const status = { work: 'blocked', critique: 'fail' }[task];
  const said = (resultSchemas[task] ?? commonResult).parse({ status, [key]: 'x'.repeat(700 * KB) })[key];
  expect(String(said)).toBe(`${'x'.repeat(kb * KB)}… [cut at ${kb} KB]`);
});

test('many short questions share one limit', () => {
  const asked = (blockers) => resultSchemas.work.parse({ status: 'blocked', blockers }).blockers;
  expect(asked(['Why?', 'How?'])).toEqual(['Why?', 'How?']);
  expect(asked(Array(100_000).fill('Why?')).join('').length).toBeLessThan(17 * KB);
});

test('a result in a Markdown fence is read', () => {
  expect(parseResultText('```json\n{\n"summary": "```"\n}\n```\n')).toEqual({ summary: '```' });
});

test('a list is split at each comma that is not inside brackets, however long it is', () => {
  const reference = (value) => [...new Set(value.split(/,(?![^{(]*[})])/).filter((part) => part.trim()))];
  holds(fc.string({ unit: fc.constantFrom(...'ab ,,(){}') }), (value) => {
    expect(list(text).parse(value)).toEqual(reference(value));
  });
  const keys = Array.from({ length: 50_000 }, (_, index) => `key-${index}`);
  expect(list(text).parse(keys.join(',')).join(' ')).toBe(keys.join(' '));
});
