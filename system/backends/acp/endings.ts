import { RequestError, type StopReason } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { ConversationError, Ending } from '../backend.js';

const AUTH_REQUIRED = -32000;

/** The protocol has a code only for a missing login. opencode names other errors, and Gemini CLI gives the HTTP status as the code. */
const details = z.object({ errorName: z.string() });

export function endingOfError(error: unknown): Ending | ConversationError {
  const reason = `The ACP agent: ${error instanceof Error ? error.message : String(error)}`.replace(/\.$/, '');
  if (!(error instanceof RequestError)) return { kind: 'crashed', reason };
  const name = details.safeParse(error.data).data?.errorName;
  if ([AUTH_REQUIRED, 401, 403].includes(error.code) || name === 'ProviderAuthError') {
    return { kind: 'unavailable', reason: `${reason}. Log in with the agent's own command.` };
  }
  if (error.code === 404)
    return { kind: 'unavailable', reason: `${reason}. Check the model in the settings and the team file.` };
  // From opencode a limit, an outage and a bad key all look alike.
  if (name === 'APIError' || /^(408|429|5\d\d)$/.test(`${error.code}`)) return { kind: 'outage', reason };
  if (error.code >= 400 && error.code < 500) return { kind: 'rejected', reason };
  return { kind: name === 'ContextOverflowError' ? 'failed' : 'crashed', reason };
}

export function endingOfStop(stop: StopReason, text: string): Ending {
  if (stop === 'end_turn') return { kind: 'finished', text };
  return { kind: stop === 'cancelled' ? 'crashed' : 'failed', reason: `The ACP agent stopped: ${stop}.` };
}
