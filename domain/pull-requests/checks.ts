// What the checks on a pull request's head amount to.
import type { Check, Checks } from '../landing/forge.js';
import { printable } from '../text.js';
import { HOUR, MINUTE } from '../time.js';
import type { PullRequest } from './pull-request.js';

/** For how many looks a check that has not shown up is waited for, where one is expected and where none is. */
const LOOKS = { expected: 10, unexpected: 2 };
/** A check that is pending for longer is stuck, and no longer worth a request at each look. */
const LONGEST_PENDING = 6 * HOUR;
/** With no check after this long, and no sign of any in the project, there is no CI to wait for. */
const NO_CI_AFTER = 10 * MINUTE;

export type ChecksState =
  | { kind: 'green' }
  /** Hive looks again at each poll while `isWatched`. */
  | { kind: 'pending'; names: string[]; isWatched: boolean }
  | { kind: 'red' | 'inherited'; failed: Check[] }
  /** The token may not read them all. */
  | { kind: 'unknown' };

const failedOf = (checks: Check[]) => checks.filter(({ state }) => state === 'failed');

/** A forge's patterns for required checks have `*` as their only wildcard that matters. */
function matches(pattern: string, name: string): boolean {
  const parts = pattern.split('*').map((part) => part.replace(/[^\w\s]/g, '\\$&'));
  return new RegExp(`^${parts.join('.*')}$`).test(name);
}

export function checksState({ checks: seen, rules, headAt }: PullRequest, now: number): ChecksState {
  if (!seen) return { kind: 'pending', names: [], isWatched: true };
  const { checks, complete, inherited, looks, hasCi } = seen;
  const failed = failedOf(checks);
  const own = failed.filter(({ name }) => !inherited.includes(name));
  if (own.length > 0) return { kind: 'red', failed: own };

  const running = checks.filter(({ state }) => state === 'pending').map(({ name }) => name);
  if (running.length > 0) return { kind: 'pending', names: running, isWatched: now - headAt < LONGEST_PENDING };
  const required = rules?.requiredChecks ?? [];
  const missing = complete ? required.filter((pattern) => !checks.some(({ name }) => matches(pattern, name))) : [];
  const isExpected = hasCi || required.length > 0;
  if (missing.length > 0 || (complete && checks.length === 0 && (isExpected || now - headAt < NO_CI_AFTER)))
    return { kind: 'pending', names: missing, isWatched: looks < LOOKS[isExpected ? 'expected' : 'unexpected'] };
  if (failed.length > 0) return { kind: 'inherited', failed };
  return { kind: complete ? 'green' : 'unknown' };
}

/** The same for as long as the same checks fail on the same head, so that an agent is given each failure once. */
export const failureKey = ({ head }: PullRequest, failed: Check[]) =>
  [head, ...failed.map(({ name }) => name).sort()].join(' ').slice(0, 1000);

/** Without colours and time stamps, and without the cleaning up that GitHub Actions logs after the last error. */
export function usefulEnd(log: string): string {
  const text = printable(log).replace(/^\d{4}-\d\d-\d\dT[\d:.]+Z ?/gm, '');
  const lineEnd = text.includes('##[error]') ? text.indexOf('\n', text.lastIndexOf('##[error]')) : -1;
  return lineEnd === -1 ? text : text.slice(0, lineEnd);
}

export const needsBaseChecks = ({ checks }: Checks) => failedOf(checks).length > 0;

/** `onBase` are the checks on the base's tip. */
export function afterChecks(old: PullRequest, found: Checks & { onBase: Check[]; hasCi: boolean }, now: number) {
  const { onBase, ...seen } = found;
  const inherited = failedOf(onBase).map(({ name }) => name);
  const next: PullRequest = { ...old, checks: { ...seen, inherited, looks: (old.checks?.looks ?? 0) + 1 } };
  const { kind } = checksState(next, now);
  if (kind === 'green') return { ...next, reds: [] };
  const isNews = kind === 'red' && old.reds.every(({ head }) => head !== old.head);
  return isNews ? { ...next, reds: [...old.reds, { head: old.head, at: now }] } : next;
}
