// How often the tests fail on a commit that they also pass on, and how many red runs it then takes to blame a change.

/** `command` stands for the test command. Results under different commands say nothing of each other. */
export interface TestResult {
  commit: string;
  command?: string;
  passed: boolean;
}

/** How many of the latest test runs count. */
export const RECENT_RUNS = 300;
/** The rate is an estimate, so this is well below the 1 in 500 that is promised. */
const ACCEPTED_FALSE_BLAME = 1 / 2000;
const MOST_REDS = 10;

/** `runs` are those on commits that have passed, and `failures` the ones among them that failed. */
export function flakiness<Result extends TestResult>(results: Result[]) {
  const keyOf = ({ commit, command }: Result) => `${commit} ${command}`;
  const good = new Set(results.filter(({ passed }) => passed).map(keyOf));
  const onGood = results.filter((result) => good.has(keyOf(result)));
  const failures = onGood.filter(({ passed }) => !passed);
  return { rate: failures.length / Math.max(1, onGood.length), runs: onGood.length, failures };
}

/** A good change is blamed only if that many runs in a row fail by chance. */
export function redsToBlame(rate: number): number {
  return Math.min(MOST_REDS, Math.max(2, Math.ceil(Math.log(ACCEPTED_FALSE_BLAME) / Math.log(rate))));
}
