// A project whose test command keeps a record, and can be held in mid-run.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Project, until } from './project.js';

/** Red where any file is named bad*. */
export const NO_BAD_FILES = 'set -- bad*; test ! -e "$1" || { echo "found $1"; exit 1; }';
/** The first failure escalates. */
export const NO_LADDER = { max_retries: 0, max_agent_switches: 0 };

const recorded = (tests) => `commit=$(git rev-parse HEAD); echo $commit >> "$STAGE/tested"
while [ -e "$STAGE/flags/hold" ]; do touch "$STAGE/flags/held"; sleep 0.05; done
(${tests}) && echo $commit >> "$STAGE/green"`;

/** A line of shell by which an agent or a test command commits a file in the user's checkout, as the user would. */
export const userCommits = (file, content) =>
  `(cd "$HIVE_PROJECT_DIR" && echo ${content} > ${file} && git add ${file} && git commit -qm "By the user")`;

/** `test`, for one that needs a program. Without the program it skips, but not in CI. */
export function testWith(program) {
  const isThere = spawnSync('sh', ['-c', `command -v ${program}`], { env: { PATH: '/usr/bin:/bin' } }).status === 0;
  return isThere || process.env.CI ? test : (name, run) => test.skip(`${name} (needs ${program})`, run);
}

class Yard extends Project {
  /** `tests` is the shell script that the test command runs. */
  constructor({ tests = NO_BAD_FILES, settings, ...options } = {}) {
    super({ ...options, settings: { test_command: recorded(tests), ...settings } });
    this.parts = {};
  }

  /** The lines of a file in $STAGE. `tested` and `green` list commits. */
  lines(name) {
    const file = join(this.stage, name);
    return existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
  }

  /** Every test run waits from now until `release`. */
  hold() {
    rmSync(join(this.stage, 'flags', 'held'), { force: true });
    this.raise('hold');
  }

  release() {
    rmSync(join(this.stage, 'flags', 'hold'));
  }

  /** Starts the hive, and keeps the refinery busy with its first test of the target until `release`. */
  async startHeld() {
    this.hold();
    await this.hive('start');
    await this.raised('held');
  }

  /** Files an issue for each script, so that they reach the refinery in this order. */
  async queue(...scripts) {
    const ids = [];
    for (const script of scripts) {
      ids.push(await this.create(script));
      await until(async () => (await this.events('queued', ids.at(-1))).length > 0);
    }
    return ids;
  }

  async land(script, fields) {
    return this.reaches(await this.create(script, fields), 'finalized');
  }

  /** Waits until `hive status` asks for attention with these words, and gives the whole text. */
  asks(words) {
    return until(async () => (await this.call('status')).attention.find((text) => text.includes(words)));
  }

  async outcomes(id) {
    return (await this.show(id)).attempts.map(({ outcome }) => outcome);
  }

  /** The commits that hive moved the branch to although the test command never passed on them. */
  movesUntested(branch = 'main') {
    const moves = this.git('reflog', '--format=%H %(trailers:key=Hive-Issue,valueonly,separator=%x20)', branch);
    const byHive = moves.split('\n').flatMap((move) => /^(\w+) \S/.exec(move)?.[1] ?? []);
    return byHive.filter((commit) => !this.lines('green').includes(commit));
  }
}

export const yard = (options) => new Yard(options);
