// A project's worker, from its lock to its last agent.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { homeDesk } from '../activities/agents/local-home.js';
import { agentActivities } from '../activities/agents/index.js';
import { repairDrift } from '../activities/drift.js';
import { writeJson } from '../system/files.js';
import { runGitWith } from '../system/git/git.js';
import { homeActivities } from '../activities/index.js';
import { identify } from '../system/processes/identity.js';
import type { Site } from '../system/project.js';
import { HiveError } from '../domain/errors.js';
import { SECOND } from '../domain/time.js';
import { announce } from '../ledger/announcements.js';
import { retryHeldWork } from '../ledger/holds.js';
import { hasUnfinishedIssues } from '../ledger/issues/issues.js';
import type { Ledger } from '../ledger/ledger.js';
import { getProject, setDispatching } from '../ledger/projects.js';
import { isQuiet } from '../activities/quiet.js';
import { ledgerChanges, repeat } from './loops.js';
import { configStamp } from './files/config.js';
import { gitClerk } from './git-process/index.js';
import { endLeftovers, gitMark } from './leftovers.js';
import { tryLock } from './lock.js';
import { deliverMail } from './outbox.js';
import { HOME_IDENTITY, reclaimActivities } from './recovery.js';
import { reportSchedule } from './report-schedule.js';
import { connect, prepareNamespace, type Temporal } from './temporal/connection.js';
import { agentPoller, homePoller, installRuntime } from './temporal/pollers.js';
import { endpointOf, stopServerIfUnused } from './temporal/server-record.js';
import { ensureServer, serverKeeper } from './temporal/server.js';
import { withoutSecrets, workerPath, type WorkerRecord } from './worker-record.js';

const DRIFT_CHECK_MS = 5 * SECOND;
/** How long a stop waits for activities to report to a server that may be gone. */
const WIND_DOWN_MS = 5 * SECOND;

export interface Shift {
  /** It runs for a plan, a vote or a swarm alone, and leaves when those are done. */
  held: boolean;
  stop: AbortController;
  say: (text: string) => void;
  onReady: () => void;
}

type Publish = (changes: Partial<WorkerRecord>) => void;

/** Between `stopping` and the last look at the ledger, a command that has just asked for more sees one or the other. */
function leaveIfIdle(site: Site, ledger: Ledger, publish: Publish, stop: AbortController): void {
  const isIdle = () => !getProject(ledger).dispatching && isQuiet(ledger, site);
  if (!isIdle()) return;
  publish({ state: 'stopping' });
  if (isIdle()) stop.abort();
  else publish({ state: 'ready' });
}

async function serve(site: Site, ledger: Ledger, temporal: Temporal, { stop, say, onReady }: Shift, publish: Publish) {
  const { client } = temporal;
  const { signal } = stop;
  const identity = `${process.pid}${HOME_IDENTITY}`;
  const searchable = await prepareNamespace(site, temporal);
  const pollers = await Promise.all([
    homePoller(site, temporal, identity, homeActivities(site, ledger, { client, searchable })),
    agentPoller(site, temporal, identity, agentActivities(site, homeDesk(site, ledger), signal)),
    reclaimActivities(ledger, client, identity),
  ]).then(([home, agents]) => [home, agents]);
  const polling = Promise.all(pollers.map((poller) => poller.run()));

  let schedule = reportSchedule(site, client);
  const every = (ms: number) => () => sleep(ms);
  void repeat('deliver signals', signal, ledgerChanges(ledger), () => deliverMail(site, ledger, client));
  void repeat('repair drift', signal, every(DRIFT_CHECK_MS), () =>
    repairDrift(site, ledger, client).then(() => announce(ledger, site)),
  );
  void repeat('set the schedule', signal, every(SECOND), () =>
    schedule(getProject(ledger).dispatching && hasUnfinishedIssues(ledger)),
  );
  void repeat('look for work', signal, every(SECOND), () => leaveIfIdle(site, ledger, publish, stop));
  if (!site.settings.temporal_external) {
    // A new server may have a new file, which has neither the namespace's settings nor the schedule.
    const keepServer = serverKeeper(site, say, () => {
      schedule = reportSchedule(site, client);
      return prepareNamespace(site, temporal);
    });
    void repeat('restart Temporal', signal, every(SECOND / 2), keepServer);
  }
  if (!signal.aborted) {
    publish({ state: 'ready', temporal: temporal.endpoint });
    onReady();
  }

  await Promise.race([polling, signal.aborted || once(signal, 'abort')]);
  publish({ state: 'stopping' });
  for (const poller of pollers) poller.shutdown();
  await Promise.race([Promise.allSettled([polling, schedule(false)]), sleep(WIND_DOWN_MS)]);
}

export class WorkerRunsAlready extends HiveError {}

/** Resolves when the worker has stopped. Its process must then exit, which frees the project's lock. */
export async function runWorker(site: Site, ledger: Ledger, shift: Shift): Promise<void> {
  if (!tryLock(workerPath(site, 'worker.lock')))
    throw new WorkerRunsAlready('This project has a worker already. `hive stop` ends it.');
  const record: WorkerRecord = {
    ...identify(process.pid),
    state: 'starting',
    config: withoutSecrets(site),
    configStamp: configStamp(site),
  };
  const publish: Publish = (changes) => writeJson(workerPath(site, 'worker.json'), Object.assign(record, changes));
  publish({});

  let clerk;
  try {
    const embedded = site.settings.temporal_external ? undefined : ensureServer(site, shift.say).then(endpointOf);
    const [endpoint] = await Promise.all([embedded, endLeftovers(site, ledger)]);
    clerk = gitClerk(gitMark(site));
    runGitWith(clerk.run);
    installRuntime();
    const temporal = await connect(endpoint);
    setDispatching(ledger, !shift.held);
    retryHeldWork(ledger);
    await serve(site, ledger, temporal, shift, publish);
    // After a crash it stays set, which tells `hive run` to start another worker.
    setDispatching(ledger, false);
  } finally {
    shift.stop.abort();
    clerk?.dismiss();
    await endLeftovers(site, ledger);
    publish({ state: 'stopped' });
    await stopServerIfUnused(site.home);
  }
}
