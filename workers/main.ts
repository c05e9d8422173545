// The program of a worker in the background: `node dist/worker.js FOLDER [--held|--successor]`.
// It reports to whoever started it.
import { realpathSync } from 'node:fs';
import { HiveError, messageOf } from '../domain/errors.js';
import { getProject } from '../ledger/projects.js';
import type { ProjectLocation } from '../system/project.js';
import { FEW_ARENAS, launch, type WorkerNews } from './control.js';
import { loadConfig } from './files/config.js';
import { projectsOf } from './project-record.js';
import { findRepository } from './repository.js';
import { contextOf, openProject } from './project.js';
import { RepositoryMoved } from './watch.js';
import { runWorker, WorkerRunsAlready } from './worker.js';

// Agents and tests get the user's environment as it was.
if (process.env.HIVE_FEW_ARENAS) for (const name of Object.keys(FEW_ARENAS)) delete process.env[name];

const [folder = '.', flag] = process.argv.slice(2);
const stop = new AbortController();
let wasSignalled = false;
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const) {
  process.on(signal, () => {
    wasSignalled = true;
    stop.abort();
  });
}
// A full disk must not end the worker through its log.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
process.on('unhandledRejection', (error) => console.error(error));

const send = (news: WorkerNews) =>
  new Promise((resolve) => (process.connected ? process.send!(news, resolve) : resolve(null)));

function say(text: string): void {
  console.log(`${new Date().toISOString()} ${text}`);
  void send({ kind: 'note', text });
}

/** This process's working directory has moved with the checkout. A service manager keeps the old path, and so gets none. */
async function startSuccessor({ hiveHome, project }: ProjectLocation, moved: RepositoryMoved): Promise<void> {
  const root = process.send && followedFolder(hiveHome, project);
  if (!root) throw moved;
  say(`The repository has moved to ${root}.`);
  await launch(openProject(root, process.env).location, { held: false, successor: true, env: process.env, say });
}

function followedFolder(hiveHome: string, project: string): string | undefined {
  try {
    const root = realpathSync.native('.');
    return projectsOf(hiveHome, findRepository(root).gitDir).some((one) => one.project === project) ? root : undefined;
  } catch {
    return undefined;
  }
}

try {
  const { location, ledger } = openProject(folder, process.env);
  const context = contextOf(location, ledger, loadConfig(location, process.env));
  const onReady = () => {
    console.log(`${new Date().toISOString()} Worker ${process.pid} is ready.`);
    void send({ kind: 'ready' });
  };
  const options = { held: flag === '--held', successor: flag === '--successor', stop, say, onReady };
  await runWorker(context, ledger, options).catch((error: unknown) => {
    if (!(error instanceof RepositoryMoved)) throw error;
    return getProject(ledger).dispatching && !wasSignalled ? startSuccessor(location, error) : undefined;
  });
  console.log(`${new Date().toISOString()} Worker ${process.pid} has stopped.`);
  process.exit(0);
} catch (error) {
  const exitCode = error instanceof HiveError ? error.exitCode : 1;
  if (error instanceof WorkerRunsAlready) await send({ kind: 'taken' });
  else {
    console.error(error instanceof HiveError ? error.message : error);
    await send({ kind: 'failed', text: messageOf(error), exitCode });
  }
  process.exit(exitCode);
}
