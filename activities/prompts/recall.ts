import { PERSON } from '../../domain/agents/agent.js';
import { fitting } from '../../domain/agents/notes.js';
import type { Issue } from '../../domain/issues/issue.js';
import { findNotes, siblingNotes, type Note, type NoteFilter } from '../../ledger/agents/notes.js';
import type { Ledger } from '../../ledger/ledger.js';

const ROOM = { preferences: 9000, person: 9000, siblings: 4000, project: 20_000 };
const RELEVANT = 20;
const RECENT = 10;

/**
 * The two recalls for a prompt. The project's notes come a person's first, then those of the same epic, then by
 * relevance, then the latest. Each group has its own room, so that none can crowd out the next.
 */
export function recall(ledger: Ledger, query: string, options: { issue?: Issue; withAgents: boolean }) {
  const once = (notes: Note[]) => [...new Map(notes.map((note) => [note.id, note])).values()];
  const best = (filter: NoteFilter) =>
    once([...findNotes(ledger, { ...filter, query, limit: 100 }), ...findNotes(ledger, { ...filter, limit: 100 })]);
  const groups = [fitting(best({ user: false, author: PERSON }), ROOM.person)];
  if (options.withAgents) {
    const siblings = options.issue ? siblingNotes(ledger, options.issue) : [];
    groups.push(fitting(siblings, ROOM.siblings));
    groups.push(
      findNotes(ledger, { user: false, query, limit: RELEVANT }),
      findNotes(ledger, { user: false, limit: RECENT }),
    );
  }
  return {
    project: fitting(once(groups.flat()), ROOM.project),
    preferences: fitting(best({ user: true }), ROOM.preferences),
  };
}
