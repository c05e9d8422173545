import type { Failure } from '../../domain/issues/issue.js';
import type { Addressee } from '../../domain/queen/directives.js';
import { listSome, shorten } from '../../domain/text.js';
import type { Ledger } from '../../ledger/ledger.js';
import { directivesFor } from '../../ledger/queen/directives.js';
import { touched } from '../../system/globs.js';

export function brokenDirective(ledger: Ledger, addressee: Addressee, files: string[]): Failure | undefined {
  for (const { id, text, protect } of directivesFor(ledger, addressee)) {
    const hit = touched(files, protect);
    if (hit.length === 0) continue;
    return { cause: 'directive', reason: `It changes ${listSome(hit)}, against directive ${id}: ${shorten(text)}` };
  }
  return undefined;
}
