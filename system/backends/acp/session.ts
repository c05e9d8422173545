import {
  PROTOCOL_VERSION,
  RequestError,
  type AgentCapabilities,
  type NewSessionRequest,
  type SessionConfigOption,
} from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { Session } from '../../../domain/agents/agent.js';
import type { Ending, Turn } from '../backend.js';
import { Transcript } from '../transcript.js';
import type { AcpAgent } from './connection.js';

export type Opening = { kind: 'open'; session: Session; joinsPrompts: boolean } | Ending;

interface Opened {
  session: Session;
  configOptions?: SessionConfigOption[] | null;
}

/** The agents that are known to take a second prompt into the running turn. */
const JOINS_PROMPTS = /^opencode$/i;

/** The choice of model from before the protocol had options. Gemini CLI has only this. */
const olderChoice = z.object({ models: z.object({ availableModels: z.array(z.unknown()) }) });

/** Gives the agent's refusal as a value. Anything else is unexpected. */
function refusal(error: unknown): RequestError {
  if (error instanceof RequestError) return error;
  throw error;
}

async function resumeOrStart(agent: AcpAgent, turn: Turn, can?: AgentCapabilities): Promise<Opened> {
  const { cwd, mcp, session } = turn;
  const env = Object.entries(mcp?.env ?? {}).map(([name, value]) => ({ name, value }));
  const place: NewSessionRequest = { cwd, mcpServers: mcp ? [{ ...mcp, name: 'hive', env }] : [] };

  // Loading does what resuming does, but sends the whole history first.
  const method = can?.sessionCapabilities?.resume ? 'session/resume' : can?.loadSession && 'session/load';
  if (session) {
    const reply = method
      ? await agent.request(method, { ...place, sessionId: session.id }).catch(refusal)
      : new Error('this agent resumes none.');
    if (!(reply instanceof Error)) return { ...reply, session };
    new Transcript(turn).startingFresh(reply.message);
  }
  const reply = await agent.request('session/new', place);
  return { ...reply, session: { id: reply.sessionId } };
}

async function setModel(agent: AcpAgent, turn: Turn, opened: Opened, model: string): Promise<unknown> {
  const sessionId = opened.session.id;
  const option = opened.configOptions?.find(({ category }) => category === 'model');
  if (option) return agent.request('session/set_config_option', { sessionId, configId: option.id, value: model });
  if (olderChoice.safeParse(opened).success) return agent.request('session/set_model', { sessionId, modelId: model });
  return new Transcript(turn).note(`This agent offers no choice of model, so ${model} was not set.`);
}

/** Continues the turn's conversation if the agent still can, and otherwise starts one. */
export async function openSession(agent: AcpAgent, turn: Turn): Promise<Opening> {
  const { agentCapabilities, agentInfo } = await agent.request('initialize', { protocolVersion: PROTOCOL_VERSION });
  const opened = await resumeOrStart(agent, turn, agentCapabilities);
  const reply = turn.model && (await setModel(agent, turn, opened, turn.model).catch(refusal));
  if (!(reply instanceof RequestError))
    return { kind: 'open', session: opened.session, joinsPrompts: JOINS_PROMPTS.test(agentInfo?.name ?? '') };
  const fix = 'Check the model in the settings and the team file.';
  return { kind: 'unavailable', reason: `The ACP agent has no model "${turn.model}" (${reply.message}). ${fix}` };
}
