import {
  PROTOCOL_VERSION,
  RequestError,
  type NewSessionRequest,
  type SessionConfigOption,
} from '@agentclientprotocol/sdk';
import type { Session } from '../../../domain/agents/agent.js';
import type { Ending, Turn } from '../backend.js';
import type { AcpAgent } from './connection.js';

export type Opening = { kind: 'open'; session: Session } | Ending;

interface Opened {
  session: Session;
  configOptions?: SessionConfigOption[] | null;
}

/** Gives the agent's refusal as a value. Anything else is unexpected. */
function refusal(error: unknown): RequestError {
  if (error instanceof RequestError) return error;
  throw error;
}

async function resumeOrStart(agent: AcpAgent, { cwd, mcp, session }: Turn): Promise<Opened> {
  const { agentCapabilities: can } = await agent.request('initialize', { protocolVersion: PROTOCOL_VERSION });
  const env = Object.entries(mcp?.env ?? {}).map(([name, value]) => ({ name, value }));
  const place: NewSessionRequest = { cwd, mcpServers: mcp ? [{ ...mcp, name: 'hive', env }] : [] };

  // Loading does what resuming does, but sends the whole history first.
  const method = can?.sessionCapabilities?.resume ? 'session/resume' : can?.loadSession && 'session/load';
  if (session && method) {
    const reply = await agent.request(method, { ...place, sessionId: session.id }).catch(refusal);
    if (!(reply instanceof RequestError)) return { session, configOptions: reply?.configOptions };
  }
  const { sessionId, configOptions } = await agent.request('session/new', place);
  return { session: { id: sessionId }, configOptions };
}

/** Continues the turn's conversation if the agent still can, and otherwise starts one. */
export async function openSession(agent: AcpAgent, turn: Turn): Promise<Opening> {
  const { session, configOptions } = await resumeOrStart(agent, turn);
  if (!turn.model) return { kind: 'open', session };

  const option = configOptions?.find(({ category }) => category === 'model');
  if (!option) {
    turn.report({ kind: 'output', text: `[This agent offers no choice of model, so ${turn.model} was not set.]\n` });
    return { kind: 'open', session };
  }
  const choice = { sessionId: session.id, configId: option.id, value: turn.model };
  const reply = await agent.request('session/set_config_option', choice).catch(refusal);
  if (!(reply instanceof RequestError)) return { kind: 'open', session };
  const fix = 'Check the model in the settings and the team file.';
  return { kind: 'unavailable', reason: `The ACP agent has no model "${turn.model}" (${reply.message}). ${fix}` };
}
