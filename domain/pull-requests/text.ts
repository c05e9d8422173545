// The text of a pull request: what it does and why, and how it was tested, in the repository's template if it has one.

export interface Parts {
  what: string;
  why: string;
  tested: string;
  ticket: string;
}

const HEADINGS: Record<keyof Parts, { title: string; asks: RegExp }> = {
  tested: { title: 'How it was tested', asks: /\b(test(s|ed|ing)?|verif\w+|validat\w+|QA)\b/i },
  ticket: { title: 'Ticket', asks: /\b(issues?|tickets?|related|links?|references?)\b/i },
  why: { title: 'Why', asks: /\b(why|motivation|context|background|problem|purpose)\b/i },
  what: { title: 'What', asks: /\b(what|summary|description|changes|overview|solution)\b/i },
};
const ORDER = ['what', 'why', 'tested', 'ticket'] as const;

/** Each part goes under the first heading that asks for it. What no heading asks for comes first. Boxes stay unticked. */
export function pullRequestBody(parts: Parts, template = ''): string {
  const left = new Set(ORDER.filter((part) => parts[part].trim()));
  const sections = template
    .replaceAll('\r\n', '\n')
    .split(/^(?=#{1,6} )/m)
    .map((section) => {
      const [heading = '', ...below] = section.trim().split('\n');
      const asked = (Object.keys(HEADINGS) as (keyof Parts)[]).find(
        (part) => heading.startsWith('#') && HEADINGS[part].asks.test(heading),
      );
      if (!asked || !left.delete(asked)) return section.trim();
      // The template's prose told the author what to write. Its boxes are questions that are still open.
      const boxes = below.filter((line) => /^\s*[-*] \[[ x]\]/i.test(line));
      return [heading, parts[asked].trim(), boxes.join('\n')].filter(Boolean).join('\n\n');
    });
  const unasked = [...left].map((part) => `## ${HEADINGS[part].title}\n\n${parts[part].trim()}`);
  return [...unasked, ...sections].filter(Boolean).join('\n\n');
}

/** The start of a text, cut at the end of a line, and with no block of code left open. */
export function excerpt(text: string, characters: number): string {
  const start = text.slice(0, characters);
  const kept = (text.length > characters ? start.replace(/(?<=[^])\n.*$/, '') : text).trim();
  const open = (kept.match(/^\s*```/gm)?.length ?? 0) % 2 === 1;
  return `${kept}${open ? '\n```' : ''}${text.length > characters ? '\n\n…' : ''}`;
}
