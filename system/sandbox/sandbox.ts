// Hive's own sandbox, `sandbox = "all"`, which is bubblewrap around a program and all that it starts.
import { once } from 'node:events';
import { closeSync, mkdirSync, mkdtempSync, openSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import type { BackendName } from '../../domain/agents/agent.js';
import { denialIn, isLocalName, parseDomain } from '../../domain/sandbox.js';
import type { Turn } from '../backends/backend.js';
import { isWithin } from '../files.js';
import { shellQuote } from '../processes/command-line.js';
import type { Child, Confinement, Supervisor } from '../processes/supervisor.js';
import { projectPath, type ProjectContext } from '../project.js';
import { sandboxVariables } from './environment.js';
import { GitCopy } from './git-copy.js';
import { INSIDE, readOnly, readWrite, userPaths, viewOf, type Mount } from './mounts.js';
import { loginFiles, needsOf } from './programs.js';
import { createProxy, splice } from './proxy.js';

/** Above the ports that Linux hands out, and so in no test's way. */
const PROXY_PORT = 61_080;
const SOCKETS = join(INSIDE, 'sockets');
const MOST_DENIALS = 20;
const LONGEST_LINE = 2000;

/** Joins a port on the sandbox's own loopback to the socket of that name, and waits until it listens. */
function bridge(port: number): string {
  const listening = `:${port.toString(16).toUpperCase().padStart(4, '0')} 00000000:0000 0A`;
  return `socat TCP-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr,backlog=128 UNIX-CONNECT:${SOCKETS}/${port} </dev/null >/dev/null 2>&1 &
until grep -q '${listening}' /proc/net/tcp; do
  kill -0 $! 2>/dev/null || { echo "The sandbox cannot open port ${port}. It needs socat, and a port from 1024." >&2; exit 126; }
  sleep 0.002
done`;
}

export interface Place {
  cwd: string;
  /** Set where `cwd` is no worktree: the other folders that it may write. */
  folders?: string[];
  /** For an agent. It alone reaches a model and a login. */
  backend?: BackendName;
  /** Whether commits that are made inside go to the worktree's branch. */
  keepsCommits?: boolean;
}

export class Sandbox implements Confinement {
  readonly env: NodeJS.ProcessEnv;
  readonly denials = new Set<string>();
  private readonly folder: string;
  private readonly cache: string;
  private readonly git: GitCopy;
  private readonly mounts: Mount[];
  private readonly domains: string[];
  private readonly ports: number[] = [];
  private readonly cleanUps: (() => unknown)[] = [];
  private hidden: string[] = [];

  private constructor(
    private readonly context: ProjectContext,
    private readonly place: Place,
  ) {
    const [runs, cache] = ['runs', 'cache'].map((name) => projectPath(context, 'sandbox', name)) as [string, string];
    for (const folder of [runs, cache]) mkdirSync(folder, { recursive: true });
    this.folder = mkdtempSync(`${realpathSync(runs)}/`);
    this.cache = realpathSync(cache);
    mkdirSync(join(this.folder, 'sockets'));
    this.git = new GitCopy(context, join(this.folder, 'git'), place.folders ? undefined : place.cwd);
    const needs = place.backend && needsOf(context, place.backend);
    this.env = { ...sandboxVariables(this.cache, PROXY_PORT), ...needs?.env };
    this.mounts = [readOnly(join(this.folder, 'sockets'), SOCKETS), readWrite(this.cache), ...(needs?.mounts ?? [])];
    this.domains = [...context.settings.sandbox_domains, ...(needs?.domains ?? [])];
  }

  static async open(context: ProjectContext, place: Place): Promise<Sandbox> {
    const sandbox = new Sandbox(context, place);
    try {
      await sandbox.git.make();
      await sandbox.openNetwork();
      return sandbox;
    } catch (error) {
      await sandbox.remove();
      throw error;
    }
  }

  private async openNetwork(): Promise<void> {
    const servers = new Map<number, Server>([[PROXY_PORT, createProxy(this.domains, (denial) => this.deny(denial))]]);
    for (const { host, port } of this.domains.map(parseDomain)) {
      if (!port || !isLocalName(host)) continue;
      const relay = (socket: Socket) => splice(socket, connect({ host, port, allowHalfOpen: true }));
      servers.set(port, createServer({ allowHalfOpen: true }, relay));
    }
    for (const [port, server] of servers) await this.listen(String(port), server);
    this.ports.push(...servers.keys());
  }

  private async listen(name: string, server: Server): Promise<void> {
    const sockets = new Set<Socket>();
    // A socket's path may have 107 bytes, which a long HIVE_HOME would pass.
    const folder = openSync(join(this.folder, 'sockets'), 'r');
    this.cleanUps.push(() => {
      server.close();
      for (const socket of sockets) socket.destroy();
      closeSync(folder);
    });
    server.on('connection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
    await once(server.listen(`/proc/self/fd/${folder}/${name}`), 'listening');
  }

  /** Runs hive's MCP server outside, where the ledger is, and gives the command by which the agent speaks to it. */
  async relay({ command, args }: NonNullable<Turn['mcp']>, outside: Supervisor): Promise<Turn['mcp']> {
    const server = createServer({ allowHalfOpen: true }, (socket) => {
      const child = outside.launch(`exec ${shellQuote(command)}`, args);
      socket.on('error', () => {}).on('close', () => child.stdin.end());
      socket.pipe(child.stdin);
      child.stdout.pipe(socket);
      child.stderr.resume();
    });
    server.maxConnections = 4;
    await this.listen('mcp', server);
    this.cleanUps.push(() => outside.end());
    return { command: 'socat', args: ['-t', '30', '-', `UNIX-CONNECT:${SOCKETS}/mcp`], env: {} };
  }

  private view(): string[] {
    const { context, place } = this;
    const writable = [
      place.cwd,
      ...(place.folders ?? []),
      ...userPaths(context.root, context.settings.sandbox_writable),
    ];
    const { args, hidden } = viewOf(context, writable, loginFiles(), [...this.mounts, ...this.git.mounts()]);
    this.hidden = hidden;
    return [...args, '--chdir', realpathSync(place.cwd)];
  }

  wrap(command: string[]): string[] {
    const start = [...this.ports.map(bridge), 'exec "$@"'].join('\n');
    return ['bwrap', ...this.view(), '/bin/sh', '-c', start, 'sh', ...command];
  }

  watch({ stdout, stderr }: Child): void {
    const isHidden = (path: string) => this.hidden.some((folder) => isWithin(folder, path));
    for (const stream of [stdout, stderr]) {
      let rest = '';
      stream.on('data', (chunk) => {
        // An agent program prints its tools' output inside JSON.
        const lines = (rest + String(chunk)).split(/\n|\\n|","|":"/);
        rest = lines.pop()!.slice(-LONGEST_LINE);
        for (const line of lines) this.deny(denialIn(line.slice(0, LONGEST_LINE), isHidden));
      });
    }
  }

  private deny(denial?: string): void {
    if (denial && this.denials.size < MOST_DENIALS) this.denials.add(denial);
  }

  /** For when all of its programs have ended. */
  async close(): Promise<void> {
    try {
      if (this.place.keepsCommits) await this.git.keepCommits(this.view(), this.context.settings.git_timeout);
    } finally {
      await this.remove();
    }
  }

  private async remove(): Promise<void> {
    for (const cleanUp of this.cleanUps.splice(0)) await cleanUp();
    // A program may have left a folder that cannot be entered.
    await rm(this.folder, { recursive: true, force: true }).catch(() => {});
  }
}
