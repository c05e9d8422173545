import { RequestError, type StopReason } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { Ending } from '../backend.js';

const AUTH_REQUIRED = -32000;

/** The protocol has a code only for a missing login. opencode adds a name for other errors. */
const details = z.object({ errorName: z.string() });

export function endingOfError(error: unknown): Ending {
  const reason = `The ACP agent: ${error instanceof Error ? error.message : String(error)}`;
  if (!(error instanceof RequestError)) return { kind: 'crashed', reason };
  const name = details.safeParse(error.data).data?.errorName;
  if (error.code === AUTH_REQUIRED || name === 'ProviderAuthError') {
    return { kind: 'unavailable', reason: `${reason}. Log in with the agent's own command.` };
  }
  // A limit, an outage and a bad key all look like this.
  if (name === 'APIError') return { kind: 'outage', reason };
  return { kind: name === 'ContextOverflowError' ? 'failed' : 'crashed', reason };
}

export function endingOfStop(stop: StopReason, text: string): Ending {
  if (stop === 'end_turn') return { kind: 'finished', text };
  return { kind: stop === 'cancelled' ? 'crashed' : 'failed', reason: `The ACP agent stopped: ${stop}.` };
}
