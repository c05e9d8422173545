// What a person can do about an issue, by where it stands. The same box is on its card and on its own view.
import { hasEnded } from '../../../../domain/issues/issue.js';
import { count, listSome } from '../../../../domain/text.js';
import type { Read } from '../api.js';
import { rejectionNotes, useComments } from '../comments.js';
import { act } from '../live.js';
import { ActionButton, Reply } from './actions.js';

export type Case = Read<'showCase'>;

function Cancel({ id }: { id: string }) {
  async function cancel() {
    const { canceled, freed } = await act('cancelIssue', { id, dry_run: true });
    const question = [
      `Cancel ${listSome(canceled)}? It cannot be opened again.`,
      freed.length > 0 && `That frees ${listSome(freed)} to start without it.`,
    ];
    if (!confirm(question.filter(Boolean).join('\n'))) return undefined;
    await act('cancelIssue', { id });
    return `Canceled ${id}.`;
  }
  return (
    <ActionButton look="danger" does={cancel}>
      Cancel issue
    </ActionButton>
  );
}

function Pause({ id, paused }: Pick<Case, 'id' | 'paused'>) {
  return paused ? (
    <ActionButton does={() => act('resume', { id }).then(() => `Resumed ${id}.`)}>Resume</ActionButton>
  ) : (
    <ActionButton does={() => act('pause', { id }).then(() => `Paused ${id}.`)}>Pause</ActionButton>
  );
}

function Verdict({ issue }: { issue: Case }) {
  const { id } = issue;
  const [comments, setComments] = useComments(issue);
  async function approve() {
    if (comments.length > 0 && !confirm(`Approve it, and drop ${count(comments.length, 'comment')}?`)) return undefined;
    await act('finalizeIssue', { id });
    setComments([]);
    return `Approved ${id}. It goes to the refinery.`;
  }
  async function reject(text: string) {
    await act('rejectIssue', { id, notes: rejectionNotes(text, comments) });
    setComments([]);
    return `Sent ${id} back to its agent.`;
  }
  return (
    <Reply
      name={`reject ${id}`}
      label="What should change?"
      button={comments.length > 0 ? `Reject with ${count(comments.length, 'comment')}` : 'Reject'}
      primary={false}
      optional={comments.length > 0}
      send={reject}
    >
      <ActionButton look="primary" does={approve}>
        Approve
      </ActionButton>
      <Cancel id={id} />
    </Reply>
  );
}

export function Decision({ issue }: { issue: Case }) {
  const { id, stage, status, type, paused } = issue;
  const tell = (text: string) => act('tell', { id, text }).then(() => `Sent to the agent of ${id}.`);
  const retry = (notes: string) => act('retryIssue', { id, notes: notes || undefined }).then(() => `${id} is retried.`);
  const others = (
    <>
      {(paused || !['escalated', 'blocked'].includes(status)) && <Pause id={id} paused={paused} />}
      <Cancel id={id} />
    </>
  );
  if (hasEnded(status)) return null;
  if (type === 'epic') return <div class="buttons">{others}</div>;
  if (stage === 'review') return <Verdict issue={issue} />;
  const reply =
    status === 'escalated'
      ? { label: 'Notes for the next attempt', button: 'Retry', optional: true, send: retry }
      : status === 'blocked'
        ? { label: 'Your answer', button: 'Answer', send: tell }
        : { label: 'Tell its agent something', button: 'Send', send: tell };
  return (
    <Reply name={`tell ${id}`} {...reply}>
      {others}
    </Reply>
  );
}
