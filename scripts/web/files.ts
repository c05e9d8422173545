// The page itself, which scripts/dev/build/page.js has bundled.
import { readFileSync } from 'node:fs';

export interface Answer {
  type: string;
  body: string;
}

/** This code is bundled into dist/ too. */
const built = (name: string) => readFileSync(new URL(`../dist/web/${name}`, import.meta.url), 'utf8');

/** By path. They are read once, so that an upgrade does not put a new page before an old server. */
export function pageFiles(token: string): Map<string, Answer> {
  return new Map([
    ['/', { type: 'text/html', body: built('index.html').replaceAll('{{token}}', token) }],
    ['/page.js', { type: 'text/javascript', body: built('page.js') }],
    ['/page.css', { type: 'text/css', body: built('page.css') }],
    ['/icon.svg', { type: 'image/svg+xml', body: built('icon.svg') }],
  ]);
}
