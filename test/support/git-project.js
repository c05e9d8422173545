// A project whose worker runs in this process, on real git and with shell agents.
// Its test command keeps a record, and can be held in mid-run.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isNewestGit } from './git-version.js';
import { inProcess, output, Project, put } from './project.js';

/** Red where any file is named bad*. */
export const NO_BAD_FILES = 'set -- bad*; test ! -e "$1" || { echo "found $1"; exit 1; }';

const recorded = (tests) => `commit=$(git rev-parse HEAD); echo $commit >> "$TEST_DIR/tested"
while [ -e "$TEST_DIR/flags/hold" ]; do touch "$TEST_DIR/flags/held"; sleep 0.05; done
(${tests}) && echo $commit >> "$TEST_DIR/green"`;

/** A line of shell by which an agent or a test command commits a file in the user's checkout, as the user would. */
export const userCommits = (file, content) =>
  `(unset GIT_COMMITTER_NAME; cd "$HIVE_PROJECT_DIR" && echo ${content} > ${file} && git add ${file} && git commit -qm "By the user")`;

/** `test`, for one that needs a program. Without the program it skips, but not in CI. */
export function testWith(program) {
  const isThere = inProcess.spawnSync('sh', ['-c', `command -v ${program}`]).status === 0;
  return isThere || process.env.CI ? test : (name, run) => test.skip(`${name} (needs ${program})`, run);
}

/** `test`, for one that locks a single ref, which a reftable cannot do. */
export const testOnFiles = isNewestGit ? test.skip : test;

/** Puts a script in front of the git that the hive calls. It knows the real one as $GIT. */
export function wrapGit(shop, script) {
  const git = output('sh', ['-c', 'command -v git'], { env: shop.env });
  put(join(shop.dir, 'bin', 'git'), `#!/bin/sh\nGIT=${git}\n${script}\nexec $GIT "$@"\n`, 0o755);
  return { env: { PATH: `${shop.dir}/bin:${shop.env.PATH}` } };
}

class GitProject extends Project {
  /** `tests` is the shell script that the test command runs. */
  constructor({ tests = NO_BAD_FILES, settings, ...options } = {}) {
    super({ ...options, inProcess: true, settings: { test_command: recorded(tests), ...settings } });
  }

  /** The lines of a file in $TEST_DIR. `tested` and `green` list commits. */
  lines(name) {
    const file = join(this.dir, name);
    return existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
  }

  /** Every test run waits from now until `release`. */
  hold() {
    rmSync(join(this.dir, 'flags', 'held'), { force: true });
    this.raise('hold');
  }

  release() {
    rmSync(join(this.dir, 'flags', 'hold'));
  }

  /** Starts the hive, and keeps the refinery busy with its first test of the target until `release`. */
  async startHeld() {
    this.hold();
    await this.hive('start');
    await this.held();
  }

  /** Waits until a test run is being held. */
  held() {
    return this.raised('held');
  }

  /** The commits that hive moved the branch to although the test command never passed on them. */
  movesUntested(branch = 'main') {
    const moves = this.git('reflog', '--format=%H %(trailers:key=Hive-Issue,valueonly,separator=%x20)', branch);
    const byHive = moves.split('\n').flatMap((move) => /^(\w+) \S/.exec(move)?.[1] ?? []);
    return byHive.filter((commit) => !this.lines('green').includes(commit));
  }
}

export const gitProject = (options) => new GitProject(options);
