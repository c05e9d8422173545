import type { Session } from '../../domain/agents/agent.js';
import { documents } from '../documents.js';

/** An agent program's own conversation, kept so that a later run can resume it. */
export interface Conversation {
  id: string;
  session?: Session;
  /** The machine that holds its transcript. */
  host: string | null;
  /** Its size at the last request, and the prompts that it has had. */
  tokens: number;
  prompts: number;
}

export const conversations = documents<Conversation>('conversation');
