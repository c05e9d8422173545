import type { Role } from '../agents/agent.js';
import { InputError } from '../errors.js';
import { byteLength, formatBytes, limits } from '../limits.js';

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

type Order = Pick<Directive, 'text' | 'protect'>;

/** The first of them, as far as a prompt has room. */
export function fitDirectives<T extends Order>(directives: T[]): T[] {
  let room: number = limits.directivesBytes;
  const fits = ({ text, protect }: Order) => (room -= byteLength(text + protect.join(', '))) >= 0;
  return directives.slice(0, limits.directives).filter(fits);
}

/** An order that no prompt had room for would go unheard. */
export function checkRoomFor(order: Order, standing: Order[]): void {
  if (fitDirectives([...standing, order]).length > standing.length) return;
  const limit = `${limits.directives} orders and ${formatBytes(limits.directivesBytes)} in all`;
  throw new InputError(
    `With the ${standing.length} that stand, this order would pass the limit of ${limit}. \`hive direct --list\` shows them, and \`hive direct --revoke ID\` takes one back.`,
  );
}
