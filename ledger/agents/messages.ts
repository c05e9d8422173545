import type { Draft, Message } from '../../domain/agents/messages.js';
import type { Issue } from '../../domain/issues/issue.js';
import { isoTime } from '../../domain/time.js';
import { record } from '../events.js';
import type { Ledger } from '../ledger.js';

export function sendMessage(ledger: Ledger, issue: Issue, draft: Draft): void {
  const message: Message = {
    from: draft.from,
    to: draft.to,
    type: draft.type,
    priority: issue.priority,
    task: { id: issue.id, description: issue.title, context: draft.context ?? null, deadline: isoTime(issue.deadline) },
    status: { state: draft.state ?? issue.status, blockers: draft.blockers ?? [], result: draft.result || null },
    metadata: { confidence: draft.confidence ?? null, requires_approval: draft.requiresApproval ?? false },
  };
  record(ledger, 'message', message, { issue: issue.id });
}
