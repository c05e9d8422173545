// The words that the Temporal UI shows of an issue.
import { hasEnded, type Stage } from '../../domain/issues/issue.js';
import type { Snapshot } from '../../domain/issues/snapshot.js';

const WAY_ON: Partial<Record<Stage, string>> = {
  answer: 'Answer with the signal `tell`.',
  review: 'Send the signal `approve` or `reject`.',
  escalated: 'Send the signal `retry`, `override` or `cancel`.',
};

/** Markdown. An agent's words stand in a code block, where they cannot load an image or pose as a link. */
export function issueDetails({ status, stage, reason, paused, progress }: Snapshot, wait?: string): string {
  const isOpen = !hasEnded(status);
  const facts = [
    `**${status}**${paused && isOpen ? ' (paused)' : ''}`,
    isOpen && `stage \`${stage}\``,
    `attempt ${progress.attempt}`,
    progress.agent && `agent \`${progress.agent}\``,
  ];
  const more = [(wait ?? reason)?.replace(/^/gm, '    '), paused ? 'The signal `resume` goes on.' : WAY_ON[stage]];
  return [facts.filter(Boolean).join(' · '), ...(isOpen ? more : [])].filter(Boolean).join('\n\n');
}
