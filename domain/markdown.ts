import { shorten } from './text.js';

/** A text on one line, in which only `code` is still Markdown: it can make no link, image or tag. */
export const inline = (text: string, length?: number) =>
  shorten(text, length).replace(/(?<!`)(`[^`]+`)(?!`)|[\\`*[<]/g, (found, code?: string) => code ?? `\\${found}`);
