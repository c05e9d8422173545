import { byteLength, cutTo, limits } from '../limits.js';

export type MessageType = 'task' | 'report' | 'question' | 'escalate' | 'approve';

/** A hand-over between agents, people and hive itself. Prompts and steering are made from these. */
export interface Message {
  from: string;
  to: string;
  type: MessageType;
  priority: number;
  task: { id: string; description: string; context: string | null; deadline: string | null };
  status: { state: string; blockers: string[]; result: string | null };
  metadata: { confidence: number | null; requires_approval: boolean };
}

/** What a message says in words. */
export function messageText({ task, status }: Message): string {
  return status.result ?? (status.blockers.join('\n') || (task.context ?? task.description));
}

const OPENING_BYTES = 1024;

/** The latest messages, oldest first. The newest are whole as far as a prompt has room, and the rest are cut. */
export function fitMessages<T extends { text: string }>(messages: T[]): T[] {
  let room: number = limits.messagesBytes;
  const fit = (message: T) => {
    if (byteLength(message.text) > room) return { ...message, text: cutTo(message.text, OPENING_BYTES) };
    room -= byteLength(message.text);
    return message;
  };
  return messages.slice(-limits.messagesPerPrompt).reverse().map(fit).reverse();
}

export interface Draft {
  from: string;
  to: string;
  type: MessageType;
  state?: string;
  context?: string;
  result?: string;
  blockers?: string[];
  confidence?: number;
  requiresApproval?: boolean;
}
