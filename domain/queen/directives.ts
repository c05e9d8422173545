import type { Role } from '../agents/agent.js';

/** A standing order. */
export interface Directive {
  id: string;
  text: string;
  /** `all`, a role or an agent. */
  to: string;
  priority: number;
  protect: string[];
  created_at: number;
}

export interface Addressee {
  agent: string;
  role: Role;
}

export const isAddressed = (to: string, { agent, role }: Addressee) => ['all', role, agent].includes(to);
