import * as z from 'zod';
import { InputError } from '../errors.js';
import { filled, oneOf, plainKeys, withinBytes } from '../fields.js';
import { limits } from '../limits.js';
import { PERSON } from './agent.js';

export const noteCategories = ['discovery', 'gotcha', 'dependency', 'pattern', 'context', 'decision'] as const;
export const noteCategory = oneOf(noteCategories);
export const noteContent = withinBytes(filled, limits.noteBytes);

const noteLine = z.preprocess(plainKeys, z.object({ category: noteCategory.catch('discovery'), content: noteContent }));
export type NoteDraft = z.output<typeof noteLine>;

/** The notes of one run. A bad line costs only itself. */
export function parseNotes(content: string): { notes: NoteDraft[]; dropped: number } {
  const lines = content.split('\n').filter((line) => line.trim() !== '');
  const notes: NoteDraft[] = [];
  for (const line of lines) {
    if (notes.length === limits.notesPerRun) break;
    try {
      notes.push(noteLine.parse(JSON.parse(line)));
    } catch {
      // Counted below.
    }
  }
  return { notes, dropped: lines.length - notes.length };
}

let segmenter: Intl.Segmenter | undefined;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]+/gu;

/** Lower-case text with a space between words, also in scripts that are written without. */
export function spaced(content: string): string {
  return content
    .normalize('NFKC')
    .toLowerCase()
    .replace(UNSPACED, (run) => {
      segmenter ??= new Intl.Segmenter('zh', { granularity: 'word' });
      return ` ${[...segmenter.segment(run)].map(({ segment }) => segment).join(' ')} `;
    });
}

const FILLER = new Set('a an the is are was be it its this that please note just really also very 的 了 请'.split(' '));
const COMMON = new Set('and or of to in on for with as at by from we you should must when add make use'.split(' '));

/**
 * Two notes with the same fingerprint say the same: they differ in case, spacing, punctuation or filler words. Every
 * other word and its place counts, since one number, one "not" or one swap can turn a note round.
 */
export function fingerprint(content: string): string {
  const words = spaced(content).match(/-?\d+(?:[.,:]\d+)*|[\p{L}\p{M}_]+(?:[+#]+)?|[<>=]+|!=/gu) ?? [];
  return words.filter((word) => !FILLER.has(word)).join(' ') || content;
}

const MOST_TERMS = 64;

export function searchTerms(query: string): string[] {
  const words = [...new Set(spaced(query.slice(0, 8000)).match(/[\p{L}\p{M}\p{N}]+/gu))];
  const telling = words.filter((word) => !FILLER.has(word) && !COMMON.has(word));
  return (telling.length > 0 ? telling : words).slice(0, MOST_TERMS);
}

/** As many as fit, in their order. One that is too long does not keep out shorter ones after it. */
export function fitting<T extends { content: string }>(notes: T[], characters: number): T[] {
  let left = characters;
  return notes.filter(({ content }) => content.length <= left && (left -= content.length + 20) > -Infinity);
}

/** Whether an issue is in the share that gets no agents' notes. Ids are random, and the answer is the same each time. */
export function isHeldOut(issue: string, share: number): boolean {
  const hash = [...issue].reduce((sum, letter) => Math.imul(sum ^ letter.charCodeAt(0), 0x01000193), 0x811c9dc5);
  return (Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 0) / 2 ** 32 < share;
}

/** Whether a new note takes the place of one with its key, or of one that says the same. A person's outranks an agent's. */
export function replaces({ author, key }: { author: string; key?: string }, old: { author: string }): boolean {
  if (key === undefined) return author === PERSON && old.author !== PERSON;
  if (old.author === PERSON && author !== PERSON)
    throw new InputError(`The note "${key}" is a person's. Use another key.`);
  return true;
}
