import { createHash } from 'node:crypto';
import { fingerprint, fitting, searchTerms, spaced, type NoteDraft } from '../../domain/agents/notes.js';
import { PERSON } from '../../domain/agents/team.js';
import { InputError } from '../../domain/errors.js';
import type { Issue } from '../../domain/issues/issue.js';
import type { Ledger } from '../ledger.js';

export interface Note extends NoteDraft {
  id: number;
  issue: string | null;
  author: string;
  namespace: string;
  key: string | null;
  /** `user` is a preference, which holds across projects. */
  scope: 'project' | 'user';
  created_at: number;
}

export type NewNote = NoteDraft & {
  author: string;
  issue?: string | null;
  namespace?: string;
  key?: string;
  user?: boolean;
};

/** Preferences are stored under no project. */
const VISIBLE = "notes.project IN (:project, '')";
const COLUMNS = `notes.id, category, content, issue, author, namespace, key, notes.created_at,
  iif(notes.project = '', 'user', 'project') AS scope`;

function getNote(ledger: Ledger, id: number): Note | undefined {
  return ledger.get(`SELECT ${COLUMNS} FROM notes WHERE id = :id AND ${VISIBLE}`, { id });
}

/** Gives the stored note, which is an earlier one if that says the same. A note with a key replaces the last. */
export function addNote(ledger: Ledger, { user, namespace = 'default', key, ...note }: NewNote): Note {
  const values = {
    ...note,
    project: user ? '' : ledger.project,
    namespace,
    key,
    fingerprint: createHash('sha256').update(fingerprint(note.content)).digest('base64url'),
    created_at: Date.now(),
  };
  const same = key === undefined ? 'fingerprint = :fingerprint' : 'key = :key';
  return ledger.transaction(() => {
    const sql = `SELECT ${COLUMNS} FROM notes WHERE project = :project AND namespace = :namespace AND ${same}`;
    const twin = ledger.get<Note>(sql, values);
    const outranks = twin?.author === PERSON && note.author !== PERSON;
    if (twin && outranks && key !== undefined)
      throw new InputError(`The note "${key}" is a person's. Use another key.`);
    if (twin && key === undefined && (note.author !== PERSON || twin.author === PERSON)) return twin;
    if (twin) forgetNote(ledger, twin.id);
    const id = ledger.insert('notes', values);
    const words = spaced(`${key ?? ''} ${note.content}`);
    ledger.run('INSERT INTO note_words (rowid, words) VALUES (CAST(:id AS INTEGER), :words)', { id, words });
    return getNote(ledger, id)!;
  });
}

export function forgetNote(ledger: Ledger, id: number): Note {
  return ledger.transaction(() => {
    const note = getNote(ledger, id);
    if (!note) throw new InputError(`There is no note ${id} in this project. \`hive notes\` has the ids.`);
    ledger.run('DELETE FROM notes WHERE id = :id', { id });
    ledger.run('DELETE FROM note_words WHERE rowid = CAST(:id AS INTEGER)', { id });
    return note;
  });
}

export interface NoteFilter {
  query?: string;
  category?: string;
  issue?: string;
  author?: string;
  namespace?: string;
  key?: string;
  user?: boolean;
  limit?: number;
}

/** The most relevant first, or without a query the newest. */
export function findNotes(ledger: Ledger, filter: NoteFilter): Note[] {
  const columns = (['category', 'issue', 'author', 'namespace', 'key'] as const).filter((column) => filter[column]);
  const scope = filter.user === undefined ? VISIBLE : `notes.project = ${filter.user ? "''" : ':project'}`;
  const where = [scope, ...columns.map((column) => `${column} = :${column}`)].join(' AND ');
  const values = { ...filter, limit: filter.limit ?? -1 };
  if (!filter.query)
    return ledger.all(`SELECT ${COLUMNS} FROM notes WHERE ${where} ORDER BY id DESC LIMIT :limit`, values);
  const terms = searchTerms(filter.query).map((term) => `"${term}"`);
  if (terms.length === 0) return [];
  return ledger.all(
    `SELECT ${COLUMNS} FROM note_words CROSS JOIN notes ON notes.id = note_words.rowid
     WHERE note_words MATCH :match AND ${where} ORDER BY bm25(note_words), notes.id DESC LIMIT :limit`,
    { ...values, match: terms.join(' OR ') },
  );
}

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
    const siblings = ledger.all<Note>(
      `SELECT ${COLUMNS} FROM notes WHERE issue IN (SELECT id FROM issues WHERE parent = :parent UNION SELECT :id)
       AND +project = :project ORDER BY issue = :id DESC, id DESC LIMIT 50`,
      { id: options.issue?.id, parent: options.issue?.parent },
    );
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
