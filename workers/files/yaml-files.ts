import { createRequire } from 'node:module';
import type * as Yaml from 'yaml';
import type * as z from 'zod';
import { InputError, messageOf } from '../../domain/errors.js';
import { plainKey } from '../../domain/fields.js';
import { limits } from '../../domain/limits.js';
import { count } from '../../domain/text.js';
import { validate, type Path } from '../../domain/validate.js';

/** Most commands read no YAML, and loading its parser would add a third to their time. */
const loadYaml = () => createRequire(import.meta.url)('yaml') as typeof Yaml;

/** What is too large in the collections that the parser has open. It may hold one empty item past the last. */
function excess(open: Yaml.CST.Token[]): string | undefined {
  if (open.length > limits.nestingDepth)
    return `it is nested over the limit of ${count(limits.nestingDepth, 'level')}.`;
  const inner = open.at(-1);
  if (!inner || !('items' in inner)) return undefined;
  const size = inner.items.length - 1;
  if (inner.type === 'block-map' || (inner.type === 'flow-collection' && inner.start.source === '{'))
    return size > limits.keysPerMapping
      ? `it has more than ${count(limits.keysPerMapping, 'key')} in one place.`
      : undefined;
  return size > limits.planIssues
    ? `the list is over the limit of ${count(limits.planIssues, 'item')}; split the plan.`
    : undefined;
}

/** Stops at the first thing that is too large, since the whole of a huge file would take many seconds to read. */
function readDocument(content: string, lines: Yaml.LineCounter, at: (offset: number) => string) {
  const { Composer, Lexer, Parser } = loadYaml();
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  function* tokens() {
    for (const lexeme of new Lexer().lex(content)) {
      yield* parser.next(lexeme);
      const problem = excess(parser.stack);
      if (problem) throw new InputError(`${at(parser.offset)}: ${problem}`);
    }
    yield* parser.end();
  }
  const [document, second] = new Composer({ merge: true }).compose(tokens(), true, content.length);
  const [error] = document!.errors;
  if (error) throw new InputError(`${at(error.pos[0])}: ${error.message}`);
  if (second) throw new InputError(`${at(second.range[0])}: a second document begins here. Remove the "---" or "...".`);
  return document!;
}

/** Parses and checks a YAML text. A problem is refused with its line. */
export function parseYaml<Schema extends z.ZodType>(schema: Schema, content: string, name: string): z.output<Schema> {
  const { isMap, isSeq, isNode, LineCounter, visit } = loadYaml();
  const lineCounter = new LineCounter();
  const at = (offset: number) => `${name}, line ${lineCounter.linePos(offset).line}`;
  const document = readDocument(content, lineCounter, at);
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
