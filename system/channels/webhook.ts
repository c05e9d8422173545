import type { Channel } from './delivery.js';
import { failureOf, postJson, resolveUrl } from './http.js';

export const webhook: Channel = async (target, { event }, env) => {
  const url = resolveUrl(target, env);
  if (!(url instanceof URL)) return url;
  const answer = await postJson('The webhook', url, event);
  if (answer.kind !== 'answer') return answer;
  if (answer.status >= 200 && answer.status < 300) return { kind: 'sent' };
  // The body is left out: error pages often repeat the URL.
  return failureOf(answer, `The webhook answered ${answer.status}.`);
};
