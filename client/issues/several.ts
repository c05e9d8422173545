import * as z from 'zod';
import { list, strict } from '../../domain/fields.js';
import { validate } from '../../domain/validate.js';
import { prefixed, requiredKeys, type Capability } from '../capability.js';
import type { Hive } from '../hive.js';

/**
 * Lets `id` be a list, or several ids with commas between. The result is then a list, in the same order. The calls share
 * one transaction, so all take effect or none. What a call does after it has had to wait is outside that.
 */
export function several<Shape extends z.ZodRawShape, Result>(
  one: Capability<Shape, Result>,
  { reads = false, prefix = 'h' } = {},
) {
  type Input = Omit<z.input<z.ZodObject<Shape>>, 'id'> & { id?: string | number | string[] };
  async function call(hive: Hive, input: Input): Promise<Result | Result[]> {
    const { id } = input;
    if (!Array.isArray(id) && !String(id).includes(',')) return one.begin(hive, input);
    const ids = list(prefixed(prefix)).refine(({ length }) => length > 0, 'must not be empty');
    const all = validate(strict({ id: ids }), { id }).id;
    if (reads) return Promise.all(all.map(async (id) => one.begin(hive, { ...input, id })));
    return Promise.all(hive.ledger.transaction(() => all.map((id) => one.begin(hive, { ...input, id }))));
  }
  const id = z.union([z.string(), z.array(z.string())]);
  return Object.assign(call, { shape: { ...one.shape, id: requiredKeys(one).includes('id') ? id : id.optional() } });
}
