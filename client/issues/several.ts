import * as z from 'zod';
import { list, strict } from '../../domain/fields.js';
import { validate } from '../../domain/validate.js';
import { getIssue } from '../../ledger/issues/issues.js';
import { issueId, requiredKeys, type Capability } from '../capability.js';
import type { Hive } from '../hive.js';

const ids = list(issueId).refine(({ length }) => length > 0, 'must name an issue');

/**
 * Lets `id` be a list, or several ids with commas between. The result is then a list, in the same order. The calls share
 * one transaction, so if one is refused before it has to wait for anything, none takes effect.
 */
export function several<Shape extends z.ZodRawShape, Result>(one: Capability<Shape, Result>, { reads = false } = {}) {
  type Input = Omit<z.input<z.ZodObject<Shape>>, 'id'> & { id?: string | number | string[] };
  async function call(hive: Hive, input: Input): Promise<Result | Result[]> {
    const { id } = input;
    if (!Array.isArray(id) && !String(id).includes(',')) return one.begin(hive, input);
    const all = validate(strict({ id: ids }), { id }).id.map((id) => getIssue(hive.ledger, id).id);
    const begin = () => all.map((id) => one.begin(hive, { ...input, id }));
    return Promise.all(reads ? begin() : hive.ledger.transaction(begin));
  }
  const id = z.union([z.string(), z.array(z.string())]);
  return Object.assign(call, { shape: { ...one.shape, id: requiredKeys(one).includes('id') ? id : id.optional() } });
}
