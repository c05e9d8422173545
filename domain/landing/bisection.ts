/**
 * What is known about a stack of changes on a base. Position n is the commit with the first n changes, so position 0 is
 * the base.
 */
export interface Bisection {
  size: number;
  /** The highest position that was green, and has landed. */
  green: number;
  /** The lowest position that was red, and how often. */
  red?: { position: number; runs: number };
  /** Whether `green` was itself tested during this bisection. The base only counts as green from before. */
  greenSeen: boolean;
}

export type Move = { kind: 'test' | 'blame'; position: number } | { kind: 'done' };

export function startBisection(size: number): Bisection {
  return { size, green: 0, greenSeen: false };
}

/** Nobody is blamed before their change was red twice, directly on top of a commit that was just seen green. */
export function nextMove({ size, green, red, greenSeen }: Bisection): Move {
  if (!red) return green === size ? { kind: 'done' } : { kind: 'test', position: size };
  if (red.position - green > 1) return { kind: 'test', position: Math.floor((green + red.position) / 2) };
  if (red.runs < 2) return { kind: 'test', position: red.position };
  return greenSeen || red.position === 0 ? { kind: 'blame', position: red.position } : { kind: 'test', position: 0 };
}

/** Blame that falls on position 0 means that the base is red. */
export function afterTest(state: Bisection, position: number, passed: boolean): Bisection {
  const { red, ...rest } = state;
  if (!passed) return { ...state, red: { position, runs: red?.position === position ? red.runs + 1 : 1 } };
  return { ...rest, green: position, greenSeen: true, ...(red && red.position > position && { red }) };
}
