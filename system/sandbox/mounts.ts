// What a sandbox sees of the file system, as arguments of bubblewrap.
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { isWithin, statusOf } from '../files.js';
import { packageRoot, projectPath, type ProjectContext } from '../project.js';

/** Where hive puts its own things inside. */
export const INSIDE = '/run/hive';

/** Each starts empty. The sockets of a session, such as Docker's and the SSH agent's, are in them. */
const EMPTIED = ['/tmp', '/var/tmp', '/run'];

const SECRETS = [
  ...['.ssh', '.gnupg', '.netrc', '.git-credentials', '.git-credential-cache', '.cache/git/credential'],
  ...['.aws', '.azure', '.kube', '.docker', '.password-store', '.local/share/keyrings', '.claude.json'],
];
const CONFIG_SECRETS = ['git/credentials', 'gh', 'hub', 'glab-cli', 'tea', 'gcloud', 'temporalio'];
/** These name a secret's place, where it is not the usual one. */
const SECRET_VARIABLES = [
  ...['GH_CONFIG_DIR', 'GLAB_CONFIG_DIR', 'GNUPGHOME', 'XDG_RUNTIME_DIR'],
  ...['TEMPORAL_CONFIG_FILE', 'TEMPORAL_TLS_CLIENT_KEY_PATH'],
];

export interface Mount {
  at: string;
  args: string[];
}

export const readOnly = (from: string, at = from): Mount => ({ at, args: ['--ro-bind', from, at] });
export const readWrite = (from: string, at = from): Mount => ({ at, args: ['--bind', from, at] });
const empty = (at: string): Mount => ({ at, args: ['--tmpfs', at] });

export const userHome = () => process.env.HOME ?? homedir();

/** Those that exist, with links resolved: a mount goes where a link leads. */
export const realPaths = (paths: (string | undefined)[]): string[] => [
  ...new Set(paths.flatMap((path) => (path && isAbsolute(path) && existsSync(path) ? realpathSync(path) : []))),
];

/** As the settings write them: from the home folder with `~`, and otherwise from the checkout. */
export const userPaths = (root: string, paths: string[]) =>
  paths.map((path) =>
    resolve(
      root,
      path.replace(/^~(?=\/|$)/, () => userHome()),
    ),
  );

/** A program could have put a link in place of an inner one, and so have any folder opened to its next run. */
const outermost = (paths: string[]) =>
  paths.filter((path) => !paths.some((other) => other !== path && isWithin(other, path)));

/** A socket takes connections even on a file system that is read-only. */
function listeningSockets(): string[] {
  const paths = readFileSync('/proc/net/unix', 'utf8').match(/(?<= 00010000 \w+ \w+ +\d+ )\/(?!proc\/).*/g) ?? [];
  return paths.filter((path) => statusOf(path)?.isSocket());
}

export interface View {
  /** What it may not read. */
  hidden: string[];
  args: string[];
}

/** All is read-only or hidden, but for `writable` and what `more` mounts. */
export function viewOf(context: ProjectContext, writable: string[], secrets: string[], more: Mount[]): View {
  const { root, gitDir, hiveHome, settings } = context;
  const { env } = process;
  const home = userHome();
  const open = realPaths(outermost(writable));
  const emptied = realPaths(EMPTIED);
  const isEmptied = (path: string) => [...emptied, '/dev/shm'].some((folder) => isWithin(folder, path));
  const programs = [packageRoot, dirname(process.execPath), ...(env.PATH ?? '').split(delimiter)];
  const needed = realPaths([root, gitDir, home, ...programs]).filter(
    (path) => isEmptied(path) && !emptied.includes(path),
  );
  const isThere = (path: string) => !isEmptied(path) || [...needed, ...open].some((folder) => isWithin(folder, path));

  const usual = realPaths([
    ...SECRETS.map((path) => join(home, path)),
    ...CONFIG_SECRETS.map((path) => join(env.XDG_CONFIG_HOME ?? join(home, '.config'), path)),
    ...SECRET_VARIABLES.map((name) => env[name]),
    ...secrets,
    ...listeningSockets(),
  ]).filter((path) => !open.includes(path));
  const hidden = [...usual, ...realPaths(userPaths(root, settings.sandbox_hidden))];
  const covered = outermost([...new Set([...hidden, ...realPaths([hiveHome])])].filter(isThere));
  const folders = covered.filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
  const isShown = (path: string) => !covered.some((folder) => isWithin(folder, path));

  const mounts = [
    ...emptied.map(empty),
    ...needed.filter(isShown).map((path) => readOnly(path)),
    ...open.map((path) => readWrite(path)),
    // A device cannot be opened through such a mount, so reading the file fails.
    ...covered.map((path) => (folders.includes(path) ? empty(path) : readOnly('/dev/null', path))),
    ...realPaths([projectPath(context, 'bin')]).map((path) => readOnly(path)),
    ...more,
  ];
  const depth = ({ at }: Mount) => at.split('/').length;
  const args = [
    ...['--unshare-all', '--unshare-user', '--cap-drop', 'ALL', '--die-with-parent'],
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    ...mounts.sort((a, b) => depth(a) - depth(b)).flatMap(({ args }) => args),
    ...folders.flatMap((path) => ['--remount-ro', path]),
  ];
  return { hidden, args };
}
