// Makes filing safe to repeat, for a caller that cannot tell whether its request arrived.
import { hash } from 'node:crypto';
import { InputError } from '../domain/errors.js';
import { filled, withinBytes } from '../domain/fields.js';
import { listSome } from '../domain/text.js';
import { documents } from '../ledger/documents.js';
import type { Hive } from './hive.js';

const KEPT = 1000;

const requests = documents<{ id: string; digest: string; filed: string[] }>('request');

/** Any text that the caller uses for this request alone. */
export const request_id = withinBytes(filled, 200).optional();

/** A deadline such as `2h` is another time at each call. */
const digestOf = (contents: object) =>
  hash(
    'sha256',
    JSON.stringify(contents, (key, value: unknown) => (key === 'deadline' ? undefined : value)),
  );

/** Gives the ids that `file` gave the first time that this request came. */
export function fileOnce({ ledger }: Hive, id: string | undefined, contents: object, file: () => string[]): string[] {
  if (id === undefined) return file();
  const digest = digestOf(contents);
  return ledger.transaction(() => {
    const first = requests.find(ledger, id) ?? requests.put(ledger, { id, digest, filed: file() });
    if (first.digest !== digest) {
      throw new InputError(
        `The request "${id}" has already filed ${listSome(first.filed)}, with other contents. Change that, or file this as a new request.`,
      );
    }
    requests.prune(ledger, KEPT);
    return first.filed;
  });
}
