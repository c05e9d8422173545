import type { BackendName } from '../../domain/agents/agent.js';
import type { Backend, Ending, Turn } from './backend.js';
import { claude } from './claude.js';
import { codex } from './codex.js';
import { command } from './command.js';
import { runOrStartFresh } from './fresh-start.js';

const backends: Record<BackendName, Backend> = {
  claude,
  codex,
  // Most hives never need its SDK.
  acp: async (turn) => (await import('./acp.js')).acp(turn),
  command,
};

export const runBackend = (name: BackendName, turn: Turn): Promise<Ending> => runOrStartFresh(backends[name], turn);
