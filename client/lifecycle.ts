// Starting and stopping.
import { setTimeout as sleep } from 'node:timers/promises';
import { HiveError, InputError } from '../domain/errors.js';
import { flag } from '../domain/fields.js';
import { retryHeldWork } from '../ledger/holds.js';
import type { Ledger } from '../ledger/ledger.js';
import { getProject, listProjects, setDispatching } from '../ledger/projects.js';
import { liveRuns } from '../ledger/agents/runs.js';
import type { Place } from '../system/project.js';
import { configStamp } from '../workers/files/config.js';
import { ensureWorker, runInForeground, stopWorker } from '../workers/control.js';
import { homeFolder, openLedger, repositoryProblem } from '../workers/project.js';
import { stopServerIfUnused } from '../workers/temporal/server-record.js';
import { runningWorker } from '../workers/worker-record.js';
import { capability } from './capability.js';
import type { Hive, HiveOptions } from './hive.js';
import { status } from './status.js';

export const POLL_MS = 50;

/** Refuses a start that could only go wrong, and warns of one that costs money unawares. */
export async function preflight(hive: Hive): Promise<void> {
  const site = hive.newSite();
  const { billingWarning, sandboxProblem } = await import('../workers/preflight.js');
  const problem = repositoryProblem(site) ?? (await sandboxProblem(site, hive.env));
  if (problem) throw new InputError(problem);
  const warning = await billingWarning(site, hive.env);
  if (warning) hive.say(warning);
}

/** Tells whether the hive was stopped before. */
export async function startWorking(hive: Hive): Promise<boolean> {
  const { place, ledger } = hive;
  const worker = runningWorker(place);
  let started = worker !== undefined && !getProject(ledger).dispatching;
  const isStale = worker !== undefined && worker.configStamp !== configStamp(place);
  if (!worker || isStale) await preflight(hive);
  if (isStale) {
    hive.say('The settings or the team have changed, so the worker starts again. Agents go on where they were.');
    await stopWorker(place, ledger);
  }
  do {
    const isNew = await ensureWorker(place, { held: false, env: hive.env, say: hive.say });
    started ||= isNew && !isStale;
    if (!isNew) setDispatching(ledger, true);
    if (!isNew) retryHeldWork(ledger);
  } while (runningWorker(place)?.state !== 'ready');
  return started;
}

/** Safe to repeat. */
export const start = capability({}, async (hive) => {
  const started = await startWorking(hive);
  return { started, ...(await status(hive)) };
});

/** For a service manager. Resolves when the worker has ended. */
export async function startInForeground(hive: Hive): Promise<undefined> {
  await preflight(hive);
  // A refusal would have the manager try again and again, and so undo the next `hive stop`.
  if (runningWorker(hive.place)) await stopWorker(hive.place, hive.ledger);
  const code = await runInForeground(hive.place, { held: false, env: hive.env, say: hive.say });
  if (code !== 0) throw new HiveError(`The worker exited with code ${code}.`);
}

async function stopProject(place: Place, ledger: Ledger, drain?: boolean): Promise<boolean> {
  const wasRunning = runningWorker(place) !== undefined;
  if (drain) setDispatching(ledger, false);
  while (drain && runningWorker(place) && liveRuns(ledger).some(({ state }) => state === 'running'))
    await sleep(POLL_MS);
  return (await stopWorker(place, ledger)) || wasRunning;
}

/** Keeps all work for the next start. With `drain`, running agents finish first. */
export const stop = capability({ drain: flag.optional() }, async ({ place, ledger }, { drain }) => {
  return { stopped: (await stopProject(place, ledger, drain)) ? [place.root] : [] };
});

export async function stopAll({ env = process.env, drain }: Pick<HiveOptions, 'env'> & { drain?: boolean } = {}) {
  const home = homeFolder(env);
  const all = openLedger(home);
  const stopping = listProjects(all).map(async ({ id, path }) => {
    const ledger = Object.assign(openLedger(home), { project: id });
    return (await stopProject({ home, project: id, root: path, gitDir: '' }, ledger, drain).finally(() =>
      ledger.close(),
    ))
      ? [path]
      : [];
  });
  const stopped = (await Promise.all(stopping)).flat();
  all.close();
  await stopServerIfUnused(home);
  return { stopped };
}
