import type { BackendName } from '../../domain/agents/agent.js';
import type { Backend } from './backend.js';
import { claude } from './claude.js';
import { codex } from './codex.js';
import { command } from './command.js';

export const backends: Record<BackendName, Backend> = {
  claude,
  codex,
  // Most hives never need its SDK.
  acp: async (turn) => (await import('./acp.js')).acp(turn),
  command,
};
