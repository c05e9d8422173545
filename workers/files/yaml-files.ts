import { createRequire } from 'node:module';
import type * as Yaml from 'yaml';
import type * as z from 'zod';
import { InputError, messageOf } from '../../domain/errors.js';
import { plainKey } from '../../domain/fields.js';
import { validate, type Path } from '../../domain/validate.js';

/** Most commands read no YAML, and loading its parser would add a third to their time. */
const loadYaml = () => createRequire(import.meta.url)('yaml') as typeof Yaml;

/** Parses and checks a YAML text. A problem is refused with its line. */
export function parseYaml<Schema extends z.ZodType>(schema: Schema, content: string, name: string): z.output<Schema> {
  const { isMap, isSeq, isNode, LineCounter, parseDocument, visit } = loadYaml();
  const lineCounter = new LineCounter();
  const document = parseDocument(content, { lineCounter, prettyErrors: false, merge: true });
  const at = (offset: number) => `${name}, line ${lineCounter.linePos(offset).line}`;
  const [error] = document.errors;
  if (error) throw new InputError(`${at(error.pos[0])}: ${error.message}`);
  // As a number, the key 1.10 would be the key 1.1. A field that wants a number also takes it as text.
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'number' && String(node.value) !== node.source) node.value = node.source;
    },
  });

  function where(path: Path): string {
    let [node, offset]: [unknown, number] = [document.contents, 0];
    for (const key of path) {
      const pair = isMap(node) ? node.items.find((item) => plainKey(String(item.key)) === key) : undefined;
      node = isSeq(node) ? node.items[key as number] : pair?.value;
      const shown = pair?.key ?? node;
      if (isNode(shown)) offset = shown.range?.[0] ?? offset;
    }
    return at(offset);
  }

  try {
    return validate(schema, document.toJS() ?? {}, where);
  } catch (problem) {
    throw problem instanceof InputError ? problem : new InputError(`${name}: ${messageOf(problem)}`);
  }
}
