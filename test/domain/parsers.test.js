import fc from 'fast-check';
import { fingerprint, isHeldOut, parseNotes } from '../../domain/agents/notes.js';
import { candidatesWorthRunning, memoryEstimateMb } from '../../domain/queen/plan.js';
import { parseResultText } from '../../domain/agents/results.js';
import { scoreAgent } from '../../domain/agents/scoring.js';
import { differenceInterval, shareInterval } from '../../domain/statistics.js';
import { printable } from '../../domain/text.js';
import { formatDuration, parseDuration } from '../../domain/time.js';
import { holds } from '../support/property.js';

test('a duration that is printed reads back the same', () => {
  holds(fc.nat(3599), (seconds) => parseDuration(formatDuration(1000 * seconds)) === 1000 * seconds);
  expect(['90s', '1H 30m', '1.5h', '15', 'm', '5 parsecs', '-1s'].map(parseDuration)).toEqual([
    90_000,
    5_400_000,
    5_400_000,
    undefined,
    undefined,
    undefined,
    undefined,
  ]);
});

test('a bad line of notes costs only itself', () => {
  const line = fc.oneof(
    fc.stringMatching(/^[a-z]+$/).map((content) => ({ content })),
    fc.constantFrom('{"content": ', '[]', '{"content": ""}', 'null'),
  );
  holds(fc.array(line), fc.constantFrom('\n', '\r\n', '\n\n'), (lines, end) => {
    const { notes, dropped } = parseNotes(lines.map((one) => (one.content ? JSON.stringify(one) : one)).join(end));
    expect(notes.map(({ content }) => content)).toEqual(lines.flatMap(({ content }) => content ?? []));
    expect(dropped).toBe(lines.length - notes.length);
  });
});

test('a run leaves at most 200 notes, of at most 8 KB', () => {
  const line = (content) => `${JSON.stringify({ content })}\n`;
  const { notes, dropped } = parseNotes(line('x'.repeat(8193)) + line('short').repeat(205));
  expect([notes.length, dropped]).toEqual([200, 6]);
});

test('a result reads the same on one line or several, and of several results the last counts', () => {
  holds(fc.dictionary(fc.stringMatching(/^[a-z]+$/), fc.string()), (generated) => {
    const result = { ...generated };
    expect(parseResultText(JSON.stringify(result, null, 2))).toEqual(result);
    expect(parseResultText(`{"status": "failure"}\r\n${JSON.stringify(result)}\r\n`)).toEqual(result);
  });
});

test.each([
  ['The tests need the database.', 'tests need database', true],
  ['Run `make db` first!', 'run  make DB first', true],
  ['测试需要数据库。', '测试需要数据库', true],
  ['The port is 8080', 'The port is 8081', false],
  ['The cache is safe to delete', 'The cache is not safe to delete', false],
  ['缓存可以删除', '缓存不可以删除', false],
  ['Run lint before build', 'Run build before lint', false],
  ['Needs node >= 20', 'Needs node < 20', false],
])('"%s" and "%s" say the same: %s', (a, b, same) => expect(fingerprint(a) === fingerprint(b)).toBe(same));

test('the holdout takes about its share of issues', () => {
  const ids = Array.from({ length: 4000 }, (_, index) => `h-${index.toString(32)}`);
  const shares = [0, 0.25, 1].map((share) => ids.filter((id) => isHeldOut(id, share)).length / ids.length);
  expect(shares).toEqual([0, expect.closeTo(0.25, 1), 1]);
});

test('no text keeps a character that drives a terminal', () => {
  holds(fc.string({ unit: fc.constantFrom('\x1b', '[', '2', 'J', '\x9b', '\r', '\x07', 'a', '\u202e') }), (text) =>
    /^[[2Ja]*$/.test(printable(text)),
  );
});

test('the score is the weighted sum of its five terms', () => {
  const record = { attempts: 8, landed: 5, running: 1, recentRuns: 10, recentTrouble: 2 };
  expect(scoreAgent({ domain: ['api'], max_parallel: 4 }, record, ['api', 'db'], 3)).toEqual({
    ...{ capability: 0.5, performance: 0.6, load: 0.75, health: 0.8, availability: 0.3 },
    score: expect.closeTo(0.15 + 0.15 + 0.15 + 0.12 + 0.03),
  });
});

test('complexity gives the estimates of memory and candidates', () => {
  expect([0, 0.5, 1].map(memoryEstimateMb)).toEqual([256, 512, 768]);
  expect([0.5, 0.51, 0.8, 0.81].map((complexity) => candidatesWorthRunning(complexity))).toEqual([2, 3, 3, 4]);
});

test('an interval holds its share, and narrows with more trials', () => {
  holds(fc.nat(50), fc.integer({ min: 1, max: 50 }), (successes, failures) => {
    const trials = successes + failures;
    const [[low, high], [narrowLow, narrowHigh]] = [
      shareInterval(successes, trials),
      shareInterval(4 * successes, 4 * trials),
    ];
    expect(low - 1e-9 <= successes / trials && successes / trials <= high).toBe(true);
    expect(narrowHigh - narrowLow).toBeLessThan(high - low);
  });
  expect(differenceInterval({ successes: 90, trials: 100 }, { successes: 50, trials: 100 })[0]).toBeGreaterThan(0);
  expect(differenceInterval({ successes: 3, trials: 4 }, { successes: 2, trials: 4 })[0]).toBeLessThan(0);
});
