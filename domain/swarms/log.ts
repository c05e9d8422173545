// The lines of a swarm's logs. Agents write them by any means, so a reader takes what it can and skips the rest.
import * as z from 'zod';
import { plainKeys } from '../fields.js';

const words = z.unknown().transform((value) => (typeof value === 'string' ? value : JSON.stringify(value)));
const time = z.union([z.string(), z.number()]).optional().catch(undefined);
const paths = z
  .preprocess((value) => [value].flat(), z.array(z.string()))
  .optional()
  .catch(undefined);

export const boardEntry = z.preprocess(
  plainKeys,
  z.object({
    author: words.default('unknown'),
    topic: words.default('general'),
    text: z.string(),
    ts: time,
    artifacts: paths,
  }),
);
export type BoardEntry = z.output<typeof boardEntry>;

export const flockLine = z.preprocess(
  plainKeys,
  z
    .object({
      ts: time,
      iteration: z.coerce.number().optional().catch(undefined),
      action: words.optional(),
      result: words.optional(),
      next_intent: words.optional(),
      artifacts: paths,
    })
    .refine(({ action, result }) => action !== undefined || result !== undefined),
);
export type FlockLine = z.output<typeof flockLine>;

const MOST_STARTS = 20;

/** An entry that was appended to a torn line shares that line, so it is looked for at each later brace too. */
function parseLine<Entry>(schema: z.ZodType<Entry>, line: string): Entry[] {
  for (let start = line.indexOf('{'), tries = 0; start !== -1 && tries < MOST_STARTS; tries++) {
    try {
      const { data } = schema.safeParse(JSON.parse(line.slice(start)));
      return data ? [data] : [];
    } catch {
      start = line.indexOf('{', start + 1);
    }
  }
  return [];
}

export function parseLog<Entry>(schema: z.ZodType<Entry>, content: string): Entry[] {
  return content.split('\n').flatMap((line) => parseLine(schema, line));
}

const FILE = String.raw`[\p{L}\p{N}_./-]{1,200}\.[a-z][a-z\d]{0,7}\b`;
const WROTE = String.raw`\b(?:wrote|written|created|saved|produced)(?: (?:the|a|file|to|as|in))* [\x60"']?`;
const CLAIM = new RegExp(String.raw`(?:${WROTE}|\benvironment/)(${FILE})`, 'giu');

/** The files that an agent says it made: those that it lists, and those that its words name as written. */
export function claimedFiles(said: string | undefined, listed: string[] = []): string[] {
  const named = [...(said ?? '').matchAll(CLAIM)].map(([, file]) => file!);
  return [...listed, ...named].map((file) => file.replace(/^(.*\/)?environment\/|^\.\//, ''));
}
