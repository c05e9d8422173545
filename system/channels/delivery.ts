/** A reason is stored and shown, so it never holds a secret. A webhook's URL is one. */
export type Delivery =
  | { kind: 'sent' }
  /** Worth another try, not before `afterMs` if the service named a time. */
  | { kind: 'later'; reason: string; afterMs?: number }
  /** Will fail again until a person changes something. */
  | { kind: 'refused'; reason: string };

export interface ChannelMessage {
  /** For people to read. */
  text: string;
  /** For programs to read. */
  event: object;
}

export type Channel = (target: string, message: ChannelMessage, env: NodeJS.ProcessEnv) => Promise<Delivery>;

/** Well inside what Slack and Feishu accept, even after escaping. */
const MAX_CHARACTERS = 4000;

export function withinLimit(text: string): string {
  const characters = [...text.slice(0, 2 * MAX_CHARACTERS + 1)];
  return characters.length > MAX_CHARACTERS ? `${characters.slice(0, MAX_CHARACTERS - 1).join('')}…` : text;
}
