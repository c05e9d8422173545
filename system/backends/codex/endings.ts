import type { Unavailability } from '../../../domain/agents/agent.js';
import type { Ending } from '../backend.js';
import type { TurnError } from './events.js';

/** Fewer than Codex would make: hive waits without holding a slot, and may have another agent. */
const MAX_RETRIES = 2;

const OUT_OF_CREDIT = /^(usage|\w+Spend)LimitExceeded$/;
const PASSING = /^(rateLimitExceeded|serverOverloaded|internalServerError|\w+Unavailable)$/;
const CONNECTION = /^(httpConnectionFailed|responseStream\w+|responseTooManyFailedAttempts)$/;
/** The one set-up error that has no type. It is Codex's own wording, never the agent's. */
const NO_KEY = /^Missing environment variable/;

function describe({ message, additionalDetails }: TurnError): string {
  return `Codex: ${(additionalDetails || message).replace(/\.$/, '')}`;
}

export function endingOfError(error: TurnError, limitedUntil?: number): Ending {
  const { name, status } = error.codexErrorInfo;
  const reason = describe(error);
  const needs = (fix: string): Unavailability => ({ kind: 'unavailable', reason: `${reason}. ${fix}` });

  if (name === 'usageLimitExceeded' && limitedUntil) return { kind: 'limited', reason, until: limitedUntil };
  // With no window that will reset, a usage limit is a spent quota.
  if (OUT_OF_CREDIT.test(name)) return needs("Add credit, or raise the account's limit.");
  if (name === 'unauthorized' || status === 401 || status === 403 || NO_KEY.test(error.message)) {
    return needs("Run `codex login`, or set the provider's API key.");
  }
  if (name === 'modelNotFound' || status === 404) return needs('Check the model in the settings and the team file.');
  if (name === 'sandboxError') return needs('Mend the sandbox, or set sandbox = false.');
  const transient = status === undefined || status < 400 || status === 408 || status === 429 || status >= 500;
  return { kind: PASSING.test(name) || (CONNECTION.test(name) && transient) ? 'outage' : 'failed', reason };
}

/** Why not to wait for the retry that follows this many failures in a row, if there is a reason. */
export function endingOfRetry(error: TurnError, failures: number): Ending | undefined {
  const ending = endingOfError(error);
  // After a 429 Codex sleeps for as long as the server asks, which may be hours, and does not say how long.
  if (error.codexErrorInfo.status === 429) return ending;
  // A login gets one retry, in which an expired token is renewed.
  if (ending.kind === 'unavailable') return failures > 1 ? ending : undefined;
  // What Codex thinks worth a retry is not the work's fault.
  return failures > MAX_RETRIES ? { kind: 'outage', reason: describe(error) } : undefined;
}
