// Other machines for a project: each has its own clone and HIVE_HOME, and shares only Temporal and the git remote.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterTest, execa, hiveProgram, output, project, until } from './project.js';

/** A project that lands by pushing to a bare repository of its own. */
export function homeProject({ settings, files, ...options } = {}) {
  const home = project({ ...options, commit: false, settings: { push_remote: 'origin', max_agents: 1, ...settings } });
  // Two tests' first commits could otherwise be the same, and their homes be taken for each other.
  home.commit({ 'README.md': `${home.dir}\n`, ...files }, 'Start');
  home.remote = join(home.dir, 'remote.git');
  home.git('init', '--quiet', '--bare', '--initial-branch=main', home.remote);
  home.git('remote', 'add', 'origin', home.remote);
  home.git('push', '--quiet', 'origin', 'main');
  home.remoteRefs = () => home.git('--git-dir', home.remote, 'for-each-ref', '--format=%(refname)').split('\n');
  return home;
}

const namespaceFlags = ['--user', '--map-root-user', '--net'];
const hasNamespaces = spawnSync('unshare', [...namespaceFlags, 'ip', 'link', 'set', 'lo', 'up']).status === 0;

/**
 * A way to Temporal that can be cut. Where the system allows it, the host runs in a network namespace of its own,
 * from which this is the only way out.
 */
export async function breakableConnection(home) {
  const [address, port] = home.env.TEMPORAL_ADDRESS.split(':');
  const sockets = new Set();
  let isCut = false;
  const server = createServer((near) => {
    if (isCut) return near.destroy();
    const far = connect(Number(port), address);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from.on('error', () => {}).on('close', () => to.destroy()));
      from.pipe(to);
    }
  });
  const path = join(home.dir, 'temporal.sock');
  await once(hasNamespaces ? server.listen(path) : server.listen(0, '127.0.0.1'), 'listening');
  function cut() {
    isCut = true;
    for (const socket of sockets) socket.destroy();
  }
  afterTest(() => void cut(server.close()));
  const farEnd = fileURLToPath(new URL('namespace-relay.js', import.meta.url));
  return {
    cut,
    restore: () => (isCut = false),
    wrapper: hasNamespaces ? ['unshare', ...namespaceFlags, process.execPath, farEnd, path] : [],
    env: hasNamespaces
      ? { PATH: `${home.env.PATH}:/usr/sbin:/sbin` }
      : { TEMPORAL_ADDRESS: `127.0.0.1:${server.address().port}` },
  };
}

/** Its agents know its name as $MACHINE. */
export class Host {
  constructor(home, name, { env, connection } = {}) {
    Object.assign(this, { home, name, wrapper: connection?.wrapper ?? [], root: join(home.dir, name, 'clone') });
    mkdirSync(this.root, { recursive: true });
    this.env = { ...home.env, HIVE_HOME: join(home.dir, name, 'home'), MACHINE: name, ...connection?.env, ...env };
    this.git('clone', '--quiet', '--no-local', home.remote, '.');
    this.git('config', 'user.name', 'Tester');
    this.git('config', 'user.email', 'tester@example.invalid');
  }

  git(...args) {
    return output('git', args, { cwd: this.root, env: this.env });
  }

  /** Runs `hive worker`, and gives its process. */
  launch(...flags) {
    const [program, ...args] = [
      ...this.wrapper,
      process.execPath,
      hiveProgram,
      'worker',
      '--name',
      this.name,
      ...flags,
    ];
    const worker = execa(program, args, { cwd: this.root, env: this.env, extendEnv: false, reject: false });
    this.said = '';
    worker.stderr.on('data', (text) => (this.said += text));
    afterTest(() => worker.kill('SIGTERM') && worker);
    return (this.worker = worker);
  }

  /** Resolves when the home counts on it. Without flags it is told which home is its own. */
  async start(flags) {
    this.launch(...(flags ?? ['--home', (await this.home.call('status')).project]));
    await until(() => {
      if (this.worker.exitCode !== null) throw new Error(`hive worker ended: ${this.said}`);
      return this.said.includes(' works for ');
    });
    return this;
  }

  async status() {
    return (await this.home.call('status')).hosts.find(({ id }) => id === this.name);
  }
}
