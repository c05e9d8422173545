// The issues of a run. Each says beforehand how it will behave, so that any other outcome is the hive's doing.
import type { Random } from './random.js';

/** The attempts of the default ladder. */
export const LADDER = 5;

/** What each does is in agent.sh. One round of these is dealt before any comes again. */
const DECK = ['shared', 'failing', 'red', 'shared', 'hopeless', 'stubborn', 'plain', 'shared', 'failing', 'plain'];
const SHARED_FILES = 2;
/** What an agent does to its worktree, in turn and whatever its kind. None of it may change how its issue ends. */
const DAMAGE = ['init', 'none', 'index', 'none', 'unlink', 'none', 'orphan', 'none', 'read-only', 'none', 'none'];

export interface Job {
  key: string;
  kind: string;
  /** How many of its attempts fail through its own fault. */
  failures: number;
  /** The file that it adds a line to, as others do. */
  shared: string;
  blockers: string[];
  workMs: number;
  damage: string;
}

function failuresOf(kind: string, random: Random): number {
  if (kind === 'failing') return 1 + random.below(LADDER - 1);
  return { red: 1, hopeless: LADDER }[kind] ?? 0;
}

export function dealJobs(count: number, random: Random): Job[] {
  const jobs: Job[] = [];
  for (let deck: string[] = []; jobs.length < count;) {
    if (deck.length === 0) deck = [...DECK];
    // The last works until the kills are over, so that none of them meets an idle hive.
    const kind = jobs.length === count - 1 ? 'last' : deck.splice(random.below(deck.length), 1)[0]!;
    const landing = jobs.filter(({ failures }) => failures < LADDER).slice(-12);
    const blockers = Array.from(
      { length: landing.length > 0 ? random.pick([0, 0, 1, 2]) : 0 },
      () => random.pick(landing).key,
    );
    jobs.push({
      key: `job-${jobs.length + 1}`,
      kind,
      failures: failuresOf(kind, random),
      shared: `shared-${random.below(SHARED_FILES)}.txt`,
      blockers: [...new Set(blockers)],
      workMs: random.below(800),
      damage: DAMAGE[jobs.length % DAMAGE.length]!,
    });
  }
  return jobs;
}

/** A file for `hive import`. The agent finds its orders in the description. */
export function planOf(jobs: Job[]) {
  const issues = jobs.map(({ key, kind, failures, shared, blockers, workMs, damage }) => ({
    key,
    title: `${key} (${kind})`,
    description: `ORDERS ${key} ${kind} ${failures} ${shared} ${workMs / 1000} ${damage} ${blockers.join(' ')}`,
    depends_on: blockers,
  }));
  return { issues };
}
