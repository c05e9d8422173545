// An issue that an agent proposes.
import type { Read } from '../api.js';
import { act } from '../live.js';
import { noteDecision } from '../steady.js';
import { ActionButton } from './actions.js';
import { IssueLink, Prose } from './basics.js';
import { Card, type Fate } from './cards.js';

export function FollowUpCard({ followUp, fate }: { followUp: Read<'listNeeds'>['follow_ups'][number] } & Fate) {
  const { id, title, description, issue, issue_title, agent, created_at } = followUp;
  async function file() {
    const filed = await act('fileFollowUp', { id });
    noteDecision(followUp, `filed as ${filed.id}`);
    return `Filed ${filed.id}.`;
  }
  async function dismiss() {
    await act('dismissFollowUp', { id });
    noteDecision(followUp, 'dismissed');
    return `Dismissed ${id}.`;
  }
  return (
    <Card {...{ id, title, fate }} kind="follow-up" tone="busy" since={created_at}>
      {description && <Prose text={description} />}
      <p class="hint">
        {agent} noticed this while it had <IssueLink id={issue} title={issue_title} />
      </p>
      <div class="buttons">
        <ActionButton look="primary" does={file}>
          File issue
        </ActionButton>
        <ActionButton does={dismiss}>Dismiss</ActionButton>
      </div>
    </Card>
  );
}
