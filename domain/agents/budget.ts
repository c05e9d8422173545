// The caps on what an issue and a day may cost.
import type { Settings } from '../settings.js';

export interface Spend {
  tokens: number;
  cost_usd: number;
}

export const hasDailyCap = (settings: Settings) =>
  settings.max_tokens_per_day !== undefined || settings.max_cost_usd_per_day !== undefined;

/** Differs when either cost cap does. */
export const costCaps = (settings: Settings) => [settings.max_cost_usd_per_issue, settings.max_cost_usd_per_day].join();

/** The figure and the setting, if the spend has reached a cap. */
export function passedCap(spend: Spend, settings: Settings, per: 'issue' | 'day'): string | undefined {
  const [tokens, cost] = [`max_tokens_per_${per}`, `max_cost_usd_per_${per}`] as const;
  if (spend.tokens >= (settings[tokens] ?? Infinity))
    return `${spend.tokens} tokens, and ${tokens} is ${settings[tokens]}`;
  if (spend.cost_usd >= (settings[cost] ?? Infinity)) return `$${spend.cost_usd}, and ${cost} is ${settings[cost]}`;
  return undefined;
}
