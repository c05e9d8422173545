import picomatch from 'picomatch';
import type { Role } from '../../domain/agents/agent.js';
import type { Failure } from '../../domain/issues/issue.js';
import { listSome, shorten } from '../../domain/text.js';
import { documents } from '../documents.js';
import { record } from '../events.js';
import type { Ledger } from '../ledger.js';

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

const directives = documents<Directive>('directive');

export function addDirective(ledger: Ledger, fields: Omit<Directive, 'id' | 'created_at'>): Directive {
  return ledger.transaction(() => {
    const directive = directives.add(ledger, { ...fields, created_at: Date.now() });
    record(ledger, 'directive', { directive: directive.id, text: fields.text, to: fields.to });
    return directive;
  });
}

export function revokeDirective(ledger: Ledger, id: string): Directive {
  return ledger.transaction(() => {
    const directive = directives.get(ledger, id);
    directives.remove(ledger, id);
    record(ledger, 'directive_revoked', { directive: id, text: directive.text, to: directive.to });
    return directive;
  });
}

/** The one that outranks the others first: by priority, then the later. */
export function listDirectives(ledger: Ledger): Directive[] {
  return directives.list(ledger).toSorted((a, b) => a.priority - b.priority);
}

export interface Addressee {
  agent: string;
  role: Role;
}

export const isAddressed = (to: string, { agent, role }: Addressee) => ['all', role, agent].includes(to);

export function directivesFor(ledger: Ledger, addressee: Addressee): Directive[] {
  return listDirectives(ledger).filter(({ to }) => isAddressed(to, addressee));
}

/** The files that any of the globs matches. A folder's name covers all that is in it. */
export function touched(files: string[], globs: string[]): string[] {
  const patterns = globs.map((glob) => glob.replace(/^\.?\/|\/$/g, '')).filter(Boolean);
  const matches = picomatch([...patterns, ...patterns.map((glob) => `${glob}/**`)], { dot: true, nocase: true });
  return files.filter((file) => matches(file));
}

export function brokenDirective(ledger: Ledger, addressee: Addressee, files: string[]): Failure | undefined {
  for (const { id, text, protect } of directivesFor(ledger, addressee)) {
    const hit = touched(files, protect);
    if (hit.length === 0) continue;
    return { cause: 'directive', reason: `It changes ${listSome(hit)}, against directive ${id}: ${shorten(text)}` };
  }
  return undefined;
}
