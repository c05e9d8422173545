// A table's columns, declared once. Rows that are read are checked against them, and rows that are written are typed by them.
import * as z from 'zod';
import type { Ledger } from './ledger.js';

const [text, number] = [z.string(), z.number()];
const parsed = text.transform((json): unknown => JSON.parse(json));

export const column = {
  text,
  number,
  textOrNull: text.nullable(),
  numberOrNull: number.nullable(),
  optionalNumber: number.nullable().transform((value) => value ?? undefined),
  flag: number.transform(Boolean),
  texts: parsed.pipe(z.array(text)),
  /** Its inside is not checked: only hive writes it, through the same type. */
  json: <Value>() => parsed as z.ZodType<Value>,
};

export function table<Shape extends z.ZodRawShape>(name: string, shape: Shape) {
  const row = z.object(shape);
  type Row = z.output<typeof row>;
  type Some = Partial<Row>;

  const pairs = (some: Some, sign: string, prefix: string) =>
    Object.keys(some).map((key) => `"${key}" ${sign} :${prefix}${key}`);
  const matching = (where: Some) => ['+project = :project', ...pairs(where, 'IS', 'old_')].join(' AND ');
  const asOld = (where: Some) => Object.fromEntries(Object.entries(where).map(([key, value]) => [`old_${key}`, value]));

  function write(ledger: Ledger, verb: string, values: Some): number {
    const keys = Object.keys(values);
    const sql = `${verb} INTO ${name} (project, "${keys.join('", "')}") VALUES (:project, :${keys.join(', :')})`;
    return ledger.run(sql, values).rowId;
  }

  return {
    row,
    /** `clauses` is all that follows the table's name. */
    select: (ledger: Ledger, clauses: string, values?: object): Row[] =>
      ledger.all(row, `SELECT * FROM ${name} ${clauses}`, values),
    find: (ledger: Ledger, where: Some): Row | undefined =>
      ledger.get(row, `SELECT * FROM ${name} WHERE ${matching(where)}`, asOld(where)),
    insert: (ledger: Ledger, values: Some): number => write(ledger, 'INSERT', values),
    replace: (ledger: Ledger, values: Some): number => write(ledger, 'INSERT OR REPLACE', values),
    /** A compare-and-set: changes the rows that match all of `where`, and tells whether there was one. */
    update(ledger: Ledger, where: Some, changes: Some): boolean {
      const sql = `UPDATE ${name} SET ${pairs(changes, '=', '').join(', ')} WHERE ${matching(where)}`;
      return ledger.run(sql, { ...changes, ...asOld(where) }).changes > 0;
    },
    remove: (ledger: Ledger, where: Some): boolean =>
      ledger.run(`DELETE FROM ${name} WHERE ${matching(where)}`, asOld(where)).changes > 0,
  };
}

export type RowOf<Table extends { row: z.ZodType }> = z.output<Table['row']>;
