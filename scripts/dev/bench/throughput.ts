// How close hive comes to a schedule with no orchestrator in it.
import { figure, ratio } from './figures.js';
import { independent, median, once, Rig, thrice, timed, WRITE_A_FILE } from './rig.js';

const twoSecondsEach = { agent_command: `sleep 2; ${WRITE_A_FILE}`, test_command: 'sleep 2' };

const fortyIn = (files: number) =>
  new Rig(twoSecondsEach, files).use((rig) => [1, 2, 3].map(() => rig.start().land(independent(40))));

const fortyInTiny = once(() => fortyIn(1));

export function parallel(): void {
  ratio('40 issues, 8 agents, 2 s work, 2 s tests', median(fortyInTiny()), ['the ideal', 12], 1.5);
}

export function large(): void {
  const [tiny, big] = [fortyInTiny(), fortyIn(20_000)];
  ratio('The same in 20,000 files', median(big), ['a tiny repository', median(tiny)], 1.5);
  figure('  its first run, with no worktrees yet', `${big[0]!.toPrecision(3)} s`);
}

export function chain(): void {
  const issues = independent(10).map((issue, index) => ({
    ...issue,
    key: index,
    depends_on: index > 0 ? [index - 1] : [],
  }));
  const seconds = new Rig({ test_command: 'sleep 2' }).use((rig) => thrice(() => rig.start().land(issues)));
  ratio('Chain of 10, 2 s tests', seconds, ['the ideal', 20], 1.3);
}

const BARE_LOOP = `for n in $(seq 100); do
  git worktree add -q -b work-$n ../work-$n main
  (cd ../work-$n; echo work > $n.txt; git add -A; git commit -qm "Issue $n")
  git merge -q --ff-only work-$n; git worktree remove ../work-$n; git branch -qd work-$n
done`;

/** Each run has a new repository, since all of these get slower as it fills. */
const hundred = once(() => thrice(() => new Rig().use((rig) => rig.start().land(independent(100)))));

export function overhead(): void {
  const bare = thrice(() => new Rig().use((rig) => timed(() => rig.shell(BARE_LOOP))));
  ratio('100 issues, no work, no tests', hundred(), ['a bare git loop', bare], 3);
}

export function thousand(): void {
  const runs = [1, 2, 3].map(() =>
    new Rig().use((rig) => rig.start().watchingMemory(() => rig.land(independent(1000)))),
  );
  ratio('1,000 such issues', median(runs.map(([seconds]) => seconds)), ['100 of them', hundred()], 11);
  const inQuarter = (quarter: number) =>
    runs.flatMap(([, all]) => all.filter((_, at) => Math.floor((4 * at) / all.length) === quarter));
  const peaks = [0, 1, 2, 3].map((quarter) => Math.max(...inQuarter(quarter)));
  figure(
    '  peak memory in each quarter of that',
    `${peaks.join(', ')} MB (target 700, ${Math.max(...peaks) <= 700 ? 'met' : 'MISSED'})`,
  );
}

export function crowd(): void {
  // Each agent waits until all have begun.
  const agent_command = `echo >> ../../begun; until [ $(wc -l < ../../begun) -ge 100 ]; do sleep 1; done; ${WRITE_A_FILE}`;
  const seconds = new Rig({ agent_command, max_agents: 100 }).use((rig) => rig.start().land(independent(100)));
  figure('100 agents at once', `${seconds.toPrecision(3)} s from filed to landed`);
}
