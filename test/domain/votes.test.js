import fc from 'fast-check';
import { elect, tally } from '../../domain/queen/votes.js';
import { holds } from '../support/property.js';

const words = { y: 'yes', n: 'no', a: 'abstain', s: 'silent' };
const cast = (letters, weights = []) =>
  [...letters].map((letter, index) => ({ weight: weights[index] ?? 1, vote: words[letter] }));

const rules = fc.constantFrom('majority', 'supermajority', 'unanimous', 'weighted');
const ballots = (...votes) =>
  fc.array(
    fc.record({
      weight: fc.integer({ min: 1, max: 20 }).map((n) => n / 20),
      vote: fc.constantFrom(...votes),
      isIn: fc.boolean(),
    }),
    { minLength: 1 },
  );
const soFar = (all) => all.map((ballot) => (ballot.isIn ? ballot : { weight: ballot.weight }));
const anyVotes = ballots('yes', 'no', 'abstain', 'silent');

test.each([
  ['majority', 'yyynn', true],
  ['supermajority', 'yyynn', false],
  ['unanimous', 'yyynn', false],
  ['supermajority', 'yyn', true],
  ['majority', 'yynn', false],
  ['unanimous', 'yyy', true],
  ['unanimous', 'yya', false],
  ['majority', 'yss', false],
  ['majority', 'yy?', true],
  ['majority', 'yn?', undefined],
  ['unanimous', 'n??', false],
  ['majority', '', false],
])('%s with %s passes: %s', (rule, letters, expected) => {
  expect(tally(rule, cast(letters))).toBe(expected);
});

test('weights turn a result round', () => {
  expect(tally('weighted', cast('yyn'))).toBe(true);
  expect(tally('weighted', cast('yyn', [0.2, 0.2, 0.9]))).toBe(false);
});

test('a vote that ends early has the result that it would have had', () => {
  holds(rules, anyVotes, (rule, all) => {
    expect(tally(rule, all)).toEqual(expect.any(Boolean));
    expect([undefined, tally(rule, all)]).toContain(tally(rule, soFar(all)));
  });
});

test('silence and abstention count as a no does', () => {
  holds(rules, anyVotes, (rule, all) => {
    expect(
      tally(
        rule,
        all.map((ballot) => (ballot.vote === 'yes' ? ballot : { ...ballot, vote: 'no' })),
      ),
    ).toBe(tally(rule, all));
  });
});

test('what passes a stricter rule passes a milder one', () => {
  holds(anyVotes, (all) => {
    const results = ['unanimous', 'supermajority', 'majority'].map((rule) => Number(tally(rule, all)));
    expect(results).toEqual(results.toSorted());
  });
});

test('an election that ends early has the winner that it would have had, and a tie goes to the first choice', () => {
  const choices = ['2', '1', '3'];
  holds(ballots(...choices, 'silent'), (all) => {
    expect(choices).toContain(elect(choices, all));
    expect([undefined, elect(choices, all)]).toContain(elect(choices, soFar(all)));
  });
  expect(
    elect(
      choices,
      ['1', '2'].map((vote) => ({ weight: 1, vote })),
    ),
  ).toBe('2');
});
