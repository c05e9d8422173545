import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Outcome } from '../../domain/agents/runs.js';
import { messageOf } from '../../domain/errors.js';
import { isDiskFull } from '../../system/files.js';
import { machineProblem } from '../../system/machine.js';
import type { ProjectContext } from '../../system/project.js';
import { withHeartbeat } from '../heartbeat.js';
import type { Briefing, Conclusion, Home } from './home.js';
import { Reporter } from './reporter.js';

export type RunResult = Outcome & { host?: string };

/** Has an agent do what the briefing says, on this machine. */
export type ExecuteRun = (context: ProjectContext, briefing: Briefing, reporter: Reporter) => Promise<Conclusion>;

const CHECK_IN_MS = 400;
/** Each of a host's check-ins is a round trip through Temporal, and part of a history. */
const HOST_CHECK_IN_MS = 2000;

function mishap(error: unknown): Conclusion {
  if (isDiskFull(error)) return machineProblem(error, 'disk');
  console.error(error);
  return { kind: 'crashed', reason: messageOf(error), progressed: false };
}

/** `shutdown` stops every run, and leaves it to be continued by the next worker. */
export function agentActivities(context: ProjectContext, home: Home, execute: ExecuteRun, shutdown: AbortSignal) {
  const underWay = new Map<string, { outcome: Promise<Outcome>; release: () => void }>();

  async function conduct(run: string): Promise<Outcome> {
    const caller = { run, holder: randomUUID(), host: context.host };
    const opening = await home.begin(caller);
    if ('outcome' in opening) return opening.outcome;

    const reporter = new Reporter(home, caller, opening.briefing.heard, shutdown);
    reporter.open(context.host === null ? CHECK_IN_MS : HOST_CHECK_IN_MS);
    const conclusion = await execute(context, opening.briefing, reporter)
      .catch((error: unknown) => (reporter.signal.aborted ? ({ kind: 'stopped' } as const) : mishap(error)))
      .finally(() => reporter.close());
    const wasCutShort = reporter.signal.aborted && conclusion.kind !== 'answered';
    await reporter.checkIn();
    if (wasCutShort) shutdown.throwIfAborted();
    if (conclusion.kind === 'crashed') await sleep(CHECK_IN_MS);
    return home.end(caller, wasCutShort ? (reporter.stop ?? { kind: 'stopped' }) : conclusion);
  }

  /** An earlier execution of the same run is let go, or the run would hold two slots. */
  function join(run: string): Promise<Outcome> {
    const earlier = underWay.get(run);
    earlier?.release();
    const outcome = earlier?.outcome ?? conduct(run).finally(() => underWay.delete(run));
    return new Promise((resolve, reject) => {
      underWay.set(run, { outcome, release: () => reject(new Error('Its retry has taken over.')) });
      outcome.then(resolve, reject);
    });
  }

  return {
    /**
     * The one activity that runs agents. Only the ledger tells an agent to stop, never Temporal: after a laptop's sleep
     * or a restart of the server, Temporal has given the activity up though the agent is well, and the retry joins it.
     */
    runAgent: (run: string): Promise<RunResult> =>
      withHeartbeat(async () => {
        return { ...(await join(run)), host: context.host ?? undefined };
      }),
  };
}
