import type { Unavailability } from '../../../domain/agents/agent.js';
import type { Ending } from '../backend.js';
import { sandboxUnavailable } from '../sandbox.js';
import type { Result, Retry } from './events.js';

/** Claude Code would retry for three minutes. Hive waits without holding a slot, and may have another agent. */
const MAX_RETRIES = 2;
const MAX_RETRY_DELAY_MS = 10_000;

/** What the events before a result said about the API. */
export interface Trouble {
  error?: string;
  limitedUntil?: number;
}

export type ClaudeEnding = Ending | { kind: 'unknown_session' };

function unavailability(
  { error, limitedUntil }: Trouble,
  status: number | undefined,
  said: string,
): Unavailability | undefined {
  const needs = (fix: string): Unavailability => ({ kind: 'unavailable', reason: `Claude Code: ${said}. ${fix}` });
  if (error === 'authentication_failed' || status === 401 || status === 403) {
    return needs('Run `claude auth login`, or set a valid ANTHROPIC_API_KEY.');
  }
  if (error === 'billing_error') return needs('Add credit to the account.');
  if (error === 'model_not_found' || status === 404) return needs('Check the model in the settings and the team file.');
  const reason = `Claude Code: ${said}`;
  if (error === 'rate_limit' && limitedUntil) return { kind: 'limited', reason, until: limitedUntil };
  if (error === 'invalid_request' || error === 'max_output_tokens') return undefined;
  // No status means that no answer came.
  if (status === undefined || status === 408 || status === 429 || status >= 500) return { kind: 'outage', reason };
  return undefined;
}

/** Why not to wait for this retry, if there is a reason. */
export function endingOfRetry({ attempt, retry_delay_ms, error_status, error }: Retry): Unavailability | undefined {
  const long = retry_delay_ms > MAX_RETRY_DELAY_MS;
  // A login gets one retry, in which an expired token is renewed.
  if (!long && attempt <= (error === 'authentication_failed' ? 1 : MAX_RETRIES)) return undefined;
  const trouble = { error: error ?? undefined, limitedUntil: long ? Date.now() + retry_delay_ms : undefined };
  const said = error_status ? `the API answered ${error_status} (${error})` : 'the API cannot be reached';
  return unavailability(trouble, error_status ?? undefined, said);
}

/** Claude Code checks only that bubblewrap is installed. If it cannot run, every command fails and the agent goes on. */
export function endingOfSandbox(firstShellResult = ''): Unavailability | undefined {
  const fault = /^Exit code 1\n(bwrap: .*)$/.exec(firstShellResult)?.[1];
  return fault ? sandboxUnavailable('Claude Code', fault) : undefined;
}

export function endingOfResult(result: Result, trouble: Trouble): ClaudeEnding {
  const said = (result.result || result.errors.join('\n') || result.subtype).replace(/\.$/, '');
  if (result.subtype === 'error_max_budget_usd') return { kind: 'over_budget' };
  if (result.stop_reason === 'refusal') return { kind: 'failed', reason: `The model refused: ${said}` };
  if (!result.is_error) return { kind: 'finished', text: result.result ?? '' };
  if (result.startup_failure_reason === 'resume_target_not_found') return { kind: 'unknown_session' };
  if (result.startup_failure_reason) return { kind: 'unavailable', reason: `Claude Code cannot start: ${said}.` };

  const reason = `Claude Code: ${said}`;
  if (trouble.error)
    return unavailability(trouble, result.api_error_status ?? undefined, said) ?? { kind: 'failed', reason };
  return { kind: result.subtype === 'error_during_execution' ? 'crashed' : 'failed', reason };
}
