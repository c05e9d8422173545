// A sandbox gets a copy of the git directory in place of the real one, whose objects it can only read.
// Git then works as usual inside, and all that comes back is the commit at which HEAD was left.
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { copyFile, lstat, mkdir, readdir, readlink, symlink, utimes } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import { withoutRepository } from '../git/environment.js';
import { git } from '../git/git.js';
import { adminDir } from '../git/pool.js';
import type { ProjectLocation } from '../project.js';
import { INSIDE, readOnly, readWrite, realPaths, type Mount } from './mounts.js';

/** Loose refs come before packed ones, so that none is missed while git packs them. */
const COPIED = ['HEAD', 'refs', 'packed-refs', 'reftable', 'shallow', 'info', 'hooks', 'git-crypt'];
const OBJECTS = join(INSIDE, 'objects');
const OWN_CONFIG = '\n[commit]\ngpgSign = false\n[gc]\nauto = 0\n[maintenance]\nauto = false\n';

/** Other worktrees' refs come and go meanwhile. */
async function copy(from: string, to: string, skipped?: string): Promise<void> {
  try {
    const stats = await lstat(from);
    if (stats.isSymbolicLink()) await symlink(await readlink(from), to);
    // Git tells by the index's own time which of its entries it can trust.
    if (stats.isFile()) await copyFile(from, to).then(() => utimes(to, stats.atime, stats.mtime));
    if (!stats.isDirectory()) return;
    await mkdir(to, { recursive: true });
    const names = (await readdir(from)).filter((name) => name !== skipped && !/\.(lock|sample)$/.test(name));
    await Promise.all(names.map((name) => copy(join(from, name), join(to, name))));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  }
}

export const withoutCredentials = (config: string) =>
  config.replace(/(https?:\/\/)[^/\s]*@/gi, '$1').replace(/^\s*(extraheader|helper|password|token)\s*=.*$/gim, '');

/** Prints HEAD, and then a pack of the commits that are new. */
const EXPORT = `head=$(git rev-parse --verify HEAD) && echo "$head" && [ "$head" != "$1" ] || exit 0
printf '%s\\n' "$head" "^$1" | git pack-objects --quiet --revs --local --stdout`;

export class GitCopy {
  private readonly gitDir: string;
  private readonly admin?: string;
  private head = '';

  constructor(
    location: ProjectLocation,
    private readonly folder: string,
    private readonly worktree?: string,
  ) {
    this.gitDir = realpathSync(location.gitDir);
    if (worktree) this.admin = join('worktrees', basename(adminDir({ path: worktree })));
  }

  async make(): Promise<void> {
    const { gitDir, folder, admin, worktree } = this;
    mkdirSync(join(folder, 'objects', 'info'), { recursive: true });
    writeFileSync(join(folder, 'objects', 'info', 'alternates'), `${OBJECTS}\n`);
    writeFileSync(
      join(folder, 'config'),
      withoutCredentials(readFileSync(join(gitDir, 'config'), 'utf8')) + OWN_CONFIG,
    );
    for (const name of COPIED) await copy(join(gitDir, name), join(folder, name));
    if (!admin) return;
    await copy(join(gitDir, admin), join(folder, admin), 'modules');
    mkdirSync(join(folder, admin, 'modules'));
    this.head = await git(worktree!, ['rev-parse', '--revs-only', 'HEAD']);
  }

  mounts(): Mount[] {
    const { gitDir, folder, admin, worktree } = this;
    const shared = [readWrite(folder, gitDir), readOnly(join(gitDir, 'objects'), OBJECTS)];
    if (!admin) return shared;
    const [modules, place] = [join(gitDir, admin, 'modules'), join(folder, admin, 'modules')];
    // An earlier program in this sandbox may have put a link there.
    const hasModules = existsSync(modules) && realPaths([place])[0] === place;
    return [...shared, readOnly(join(realpathSync(worktree!), '.git')), ...(hasModules ? [readOnly(modules)] : [])];
  }

  /** Only git inside reads the copy, by way of `confined`. The real repository takes a pack from it, as from a stranger. */
  async keepCommits(confined: string[], timeout: number): Promise<void> {
    const cwd = this.worktree;
    if (!cwd) return;
    const env = withoutRepository(process.env);
    const { stdout, failed } = await execa('bwrap', [...confined, '/bin/sh', '-c', EXPORT, 'sh', this.head], {
      ...{ cwd, timeout, env: { PATH: env.PATH }, extendEnv: false, reject: false, stripFinalNewline: false },
      ...{ stdin: 'ignore', stderr: 'ignore', encoding: 'buffer', maxBuffer: 2 ** 30 },
    } as const);
    const end = stdout.indexOf(10);
    const head = Buffer.from(stdout.subarray(0, Math.max(end, 0))).toString();
    // The files are the work, so commits that cannot be had are no loss.
    if (failed || head === this.head || !/^[0-9a-f]{40,64}$/.test(head)) return;
    const input = stdout.subarray(end + 1);
    const unpacked = await execa('git', ['unpack-objects', '-q', '--strict'], {
      ...{ cwd, env, input, timeout },
      ...{ extendEnv: false, reject: false },
    });
    if (unpacked.failed) return;
    await git(cwd, ['reset', '--quiet', '--no-refresh', head, '--'], { expect: [128] });
  }
}
