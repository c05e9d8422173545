// Errors in hive's own code. Each is logged, shown by `status` and `doctor`, and holds back only the workflow that met it.
import { ApplicationFailure, CancelledFailure, Context } from '@temporalio/activity';
import { isGrpcServiceError } from '@temporalio/client';
import { messageOf } from '../domain/errors.js';
import type { Hold, HoldKey } from '../domain/holds.js';
import { parseWorkflowId } from '../domain/names.js';
import { shorten } from '../domain/text.js';
import { activeHold, liftHold, placeHold } from '../ledger/holds.js';
import { isDiskFull } from '../system/files.js';
import { projectPath } from '../system/project.js';
import type { Services } from './services.js';

/** An error that the next try or two will mend is not worth a word. */
const QUIET_TRIES = 2;
/** gRPC's CANCELLED, DEADLINE_EXCEEDED, RESOURCE_EXHAUSTED, ABORTED and UNAVAILABLE. */
const PASSING_CODES = [1, 4, 8, 10, 14];

/** Whether the Temporal server was only away or busy. */
export function isServerAway(error: unknown): boolean {
  if (isGrpcServiceError(error)) return PASSING_CODES.includes(error.code);
  return error instanceof Error && isServerAway(error.cause);
}

export const faultKey = (workflow: string, step: string): HoldKey => `fault ${workflow} ${step}`;

export function reportFault({ context, ledger }: Services, workflow: string, step: string, problem: string): Hold {
  const known = activeHold(ledger, faultKey(workflow, step));
  if (known) return known;
  const { type, id } = parseWorkflowId(workflow);
  const reason = [
    `A fault in hive itself holds up ${id ? `the ${type} ${id}` : `the workflow ${type}`}, at the step "${step}": ${shorten(problem)}`,
    `No attempt is used, and hive keeps trying. The log is ${projectPath(context, 'worker.log')} (\`hive logs --daemon\`).`,
  ].join(' ');
  return placeHold(ledger, faultKey(workflow, step), {
    reason,
    person: true,
    firstDelayMs: context.settings.retry_delay,
  });
}

/** An activity that keeps throwing is reported, and tried again when its hold ends. */
export function reportingFaults<Activities extends object>(
  services: Services,
  activities: Activities,
  stop: AbortSignal,
): Activities {
  const watch =
    (step: string, activity: (...args: unknown[]) => unknown) =>
    async (...args: unknown[]) => {
      const { attempt, workflowExecution } = Context.current().info;
      const workflow = workflowExecution!.workflowId;
      try {
        const result = await activity(...args);
        if (attempt > QUIET_TRIES) liftHold(services.ledger, faultKey(workflow, step));
        return result;
      } catch (error) {
        const isExpected = stop.aborted || error instanceof CancelledFailure || error instanceof ApplicationFailure;
        if (attempt <= QUIET_TRIES || isExpected || isServerAway(error) || isDiskFull(error)) throw error;
        const { until } = reportFault(services, workflow, step, messageOf(error));
        const nextRetryDelay = until! - Date.now() + 1;
        throw ApplicationFailure.create({ message: messageOf(error), cause: error as Error, nextRetryDelay });
      }
    };
  const entries = Object.entries(activities) as [string, (...args: unknown[]) => unknown][];
  return Object.fromEntries(entries.map(([step, activity]) => [step, watch(step, activity)])) as Activities;
}
