import { hash } from 'node:crypto';
import * as z from 'zod';
import {
  fingerprint,
  noteCategories,
  replaces,
  searchTerms,
  spaced,
  type NoteDraft,
} from '../../domain/agents/notes.js';
import { InputError } from '../../domain/errors.js';
import type { Issue } from '../../domain/issues/issue.js';
import type { Ledger } from '../ledger.js';
import { column } from '../table.js';

const noteRow = z.object({
  id: column.number,
  category: z.enum(noteCategories),
  content: column.text,
  issue: column.textOrNull,
  author: column.text,
  namespace: column.text,
  key: column.textOrNull,
  created_at: column.number,
  /** `user` is a preference, which holds across projects. */
  scope: z.enum(['project', 'user']),
});

export type Note = z.output<typeof noteRow>;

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
  return ledger.get(noteRow, `SELECT ${COLUMNS} FROM notes WHERE id = :id AND ${VISIBLE}`, { id });
}

/** Gives the stored note, which is an earlier one if that says the same. A note with a key replaces the last. */
export function addNote(ledger: Ledger, { user, namespace = 'default', key, ...note }: NewNote): Note {
  const values = {
    ...note,
    issue: note.issue,
    project: user ? '' : ledger.project,
    namespace,
    key,
    fingerprint: hash('sha256', fingerprint(note.content), 'base64url'),
    created_at: Date.now(),
  };
  const same = key === undefined ? 'fingerprint = :fingerprint' : 'key = :key';
  return ledger.transaction(() => {
    const sql = `SELECT ${COLUMNS} FROM notes WHERE project = :project AND namespace = :namespace AND ${same}`;
    const twin = ledger.get(noteRow, sql, values);
    if (twin && !replaces({ ...note, key }, twin)) return twin;
    if (twin) forgetNote(ledger, twin.id);
    const { rowId: id } = ledger.run(
      `INSERT INTO notes (project, namespace, key, category, issue, author, created_at, fingerprint, content)
       VALUES (:project, :namespace, :key, :category, :issue, :author, :created_at, :fingerprint, :content)`,
      values,
    );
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
    return ledger.all(noteRow, `SELECT ${COLUMNS} FROM notes WHERE ${where} ORDER BY id DESC LIMIT :limit`, values);
  const terms = searchTerms(filter.query).map((term) => `"${term}"`);
  if (terms.length === 0) return [];
  return ledger.all(
    noteRow,
    `SELECT ${COLUMNS} FROM note_words CROSS JOIN notes ON notes.id = note_words.rowid
     WHERE note_words MATCH :match AND ${where} ORDER BY bm25(note_words), notes.id DESC LIMIT :limit`,
    { ...values, match: terms.join(' OR ') },
  );
}

/** The issue's own notes, then those of the others in its epic, newest first. */
export function siblingNotes(ledger: Ledger, { id, parent }: Issue): Note[] {
  return ledger.all(
    noteRow,
    `SELECT ${COLUMNS} FROM notes WHERE issue IN (SELECT id FROM issues WHERE parent = :parent UNION SELECT :id)
     AND +project = :project ORDER BY issue = :id DESC, id DESC LIMIT 50`,
    { id, parent },
  );
}
