// A Markdown checklist as issues: headings are epics, and ticked items are skipped.
import { Lexer, type MarkedToken, type Tokens } from 'marked';
import { InputError } from '../../domain/errors.js';
import { count, printable, shorten } from '../../domain/text.js';
import { checkIssues, type Backlog } from './backlog.js';

const FRONT_MATTER = /^---\n(?:[\w-]+:.*\n(?:[ \t-].*\n)*?)+---\n/;
/** What a person meant as a box, and Markdown reads as text. A link such as `[x](…)` is none. */
const NEAR_BOX = /^[^\S\n]*(?:> *)*(?:(?:[-*+–—•]|\d+\\?[.)])\s*)?(?:\\?\[\s*\S?\s*\\?\](?![(:[])|[☐☑☒]).*/mu;

/** A heading, an open item, or a plain item with boxes below it. */
interface Entry {
  title: string;
  text: string[];
  isTask: boolean;
  parent?: Entry;
  hasTasks?: boolean;
}

const partsOf = ({ tokens }: Tokens.ListItem) => (tokens as MarkedToken[]).filter(({ type }) => type !== 'checkbox');

const hasBoxes = (item: Tokens.ListItem): boolean =>
  item.task || partsOf(item).some((part) => part.type === 'list' && part.items.some(hasBoxes));

function readEntries(content: string, refuse: (line: string) => never) {
  const entries: Entry[] = [];
  let ticked = 0;

  function add(title: string, isTask: boolean, parent?: Entry, text: string[] = []): Entry {
    entries.push({ title, text, isTask, parent });
    for (let above = parent; isTask && above; above = above.parent) above.hasTasks = true;
    return entries.at(-1)!;
  }

  function readItem(item: Tokens.ListItem, parent?: Entry): void {
    const [title = '', ...rest] = item.text.split('\n');
    const lists = partsOf(item).filter(({ type }) => type === 'list');
    if (item.task && !item.checked) return void add(title, true, parent, [rest.join('\n')]);
    if (item.task) {
      ticked++;
      return readBlocks(lists, parent, false);
    }
    // An empty box is what a template leaves for the next item.
    if (/^\[[ x]\]\s*$/i.test(item.text)) return;
    if (NEAR_BOX.test(title)) refuse(title);
    if (hasBoxes(item)) readBlocks(lists, add(title, false, parent), true);
    else parent?.text.push(item.raw.trimEnd());
  }

  function readBlocks(blocks: MarkedToken[], outer: Entry | undefined, keepsText: boolean): void {
    let headings: { depth: number; entry: Entry }[] = [];
    for (const block of blocks) {
      if (block.type === 'heading') headings = headings.filter(({ depth }) => depth < block.depth);
      const parent = headings.at(-1)?.entry ?? outer;
      if (block.type === 'heading') headings.push({ depth: block.depth, entry: add(block.text, false, parent) });
      else if (block.type === 'list')
        for (const item of block.items.filter((one) => keepsText || hasBoxes(one))) readItem(item, parent);
      else if (!['html', 'hr', 'space'].includes(block.type)) {
        const isExample = block.type === 'code' && block.codeBlockStyle !== 'indented';
        const [missed] = (!isExample && NEAR_BOX.exec(block.raw)) || [];
        if (missed) refuse(missed.trim());
        parent?.text.push(block.raw.trimEnd());
      }
    }
  }

  readBlocks(new Lexer({ gfm: true }).blockTokens(content.replace(FRONT_MATTER, '')) as MarkedToken[], undefined, true);
  return { entries: entries.filter(({ isTask, hasTasks }) => isTask || hasTasks), ticked };
}

export function parseChecklist(text: string, name: string): Backlog {
  const content = printable(text.replace(/\r\n?/g, '\n'));
  const where = (words: string) => `${name}, line ${content.slice(0, content.indexOf(words) + 1).split('\n').length}`;
  const { entries, ticked } = readEntries(content, (line) => {
    throw new InputError(
      `${where(line)}: "${shorten(line, 60)}" is no checklist item. Begin its line with "- [ ] ", or "- [x] " to skip it.`,
    );
  });
  if (entries.length + ticked === 0)
    throw new InputError(`${name} has no checklist item. Begin a line with "- [ ] " for each issue.`);

  const keys = new Map(entries.map((entry, index) => [entry, `#${index + 1}`]));
  const issues = entries.map((entry) => ({
    key: keys.get(entry),
    title: entry.title,
    description: entry.text.join('\n\n').replace(/^\s*\n|\s+$/g, ''),
    type: entry.isTask ? 'task' : 'epic',
    parent: entry.parent && keys.get(entry.parent),
  }));
  return {
    issues: checkIssues(issues, name, (index) => where(entries[index]!.title)),
    notices: ticked > 0 ? [`Skipped ${count(ticked, 'ticked item')}.`] : [],
  };
}
