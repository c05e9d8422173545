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
