import type { Session, Usage } from '../../../domain/agents/agent.js';
import type { Tokens } from './events.js';

type Counts = Pick<Usage, 'input_tokens' | 'output_tokens'>;

/** Codex's input figure includes the cache. */
function counts({ inputTokens, cachedInputTokens, cacheWriteInputTokens, outputTokens }: Tokens): Counts {
  return { input_tokens: inputTokens - cachedInputTokens - cacheWriteInputTokens, output_tokens: outputTokens };
}

function minus(a: Counts, b: Partial<Counts>): Counts {
  const less = (key: keyof Counts) => Math.max(0, a[key] - (b[key] ?? 0));
  return { input_tokens: less('input_tokens'), output_tokens: less('output_tokens') };
}

/** Codex repeats a thread's totals, which span resumes, so only their increase is spend. */
export class Meter {
  private readonly totals = new Map<string, Partial<Counts>>();

  constructor(resumed?: Session) {
    if (resumed?.totals) this.totals.set(resumed.id, resumed.totals);
  }

  read(threadId: string, { total, last }: { total: Tokens; last: Tokens }): { spent: Counts; totals: Counts } {
    const totals = counts(total);
    // A subagent's thread may begin with its parent's totals.
    const before = this.totals.get(threadId) ?? minus(totals, counts(last));
    this.totals.set(threadId, totals);
    return { spent: minus(totals, before), totals };
  }
}
