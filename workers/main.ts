// The program of a worker in the background: `node dist/worker.js FOLDER [--held]`. It reports to whoever started it.
import { HiveError, messageOf } from '../domain/errors.js';
import type { WorkerNews } from './control.js';
import { loadConfig } from './files/config.js';
import { contextOf, openProject } from './project.js';
import { runWorker, WorkerRunsAlready } from './worker.js';

const [folder = '.', flag] = process.argv.slice(2);
const stop = new AbortController();
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const) process.on(signal, () => stop.abort());
// A full disk must not end the worker through its log.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
process.on('unhandledRejection', (error) => console.error(error));

const send = (news: WorkerNews) =>
  new Promise((resolve) => (process.connected ? process.send!(news, resolve) : resolve(null)));

function say(text: string): void {
  console.log(`${new Date().toISOString()} ${text}`);
  void send({ kind: 'note', text });
}

try {
  const { location, ledger } = openProject(folder, process.env);
  const context = contextOf(location, ledger, loadConfig(location, process.env));
  const onReady = () => {
    console.log(`${new Date().toISOString()} Worker ${process.pid} is ready.`);
    void send({ kind: 'ready' });
  };
  await runWorker(context, ledger, { held: flag === '--held', stop, say, onReady });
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
