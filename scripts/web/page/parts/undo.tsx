// Going back on an issue, and taking it over.
import { useState } from 'preact/hooks';
import { listSome } from '../../../../domain/text.js';
import { act, useRead } from '../live.js';
import { ActionButton, Reply } from './actions.js';
import { Empty, Fold, Panel, When } from './basics.js';
import type { Case } from './decision.js';
import { Files } from './diff.js';

function Revert({ id }: Case) {
  async function revert() {
    const { reverts, landed_dependents } = await act('revertIssue', { id, dry_run: true });
    const onTop = listSome(landed_dependents.map(({ id }) => id));
    const question = [`Undo ${listSome(reverts)}?`, onTop && `What has landed on top of it stays: ${onTop}.`];
    if (!confirm(question.filter(Boolean).join('\n'))) return undefined;
    return `Filed ${(await act('revertIssue', { id })).id}, which reverts ${id}.`;
  }
  return (
    <ActionButton look="danger" does={revert}>
      Revert
    </ActionButton>
  );
}

/** For an issue that has ended. */
export function Afterwards({ issue }: { issue: Case }) {
  const { id, status, commit, type, reverted_by } = issue;
  const followUp = async (text: string) => `Filed ${(await act('followUpIssue', { id, text })).id}.`;
  const reopen = async () => `Reopened ${listSome((await act('reopenIssue', { id })).reopened)}.`;
  return (
    <Panel title="Afterwards">
      <Reply
        name={`follow-up of ${id}`}
        label="What should come next?"
        button="Follow up"
        primary={false}
        send={followUp}
      >
        {status === 'canceled' && <ActionButton does={reopen}>Reopen</ActionButton>}
        {(commit || type === 'epic') && !reverted_by && <Revert {...issue} />}
      </Reply>
    </Panel>
  );
}

function Patch({ issue, cue }: { issue: Case; cue: number }) {
  return (
    <When loaded={useRead('diffIssue', { id: issue.id }, cue)}>
      {({ diff, omitted_files }) => (
        <>
          {diff ? <Files issue={issue} patch={diff} readOnly /> : <Empty>It has no changes so far.</Empty>}
          {omitted_files.length > 0 && (
            <p class="notice asks">
              It is cut short. <code>hive diff {issue.id} --path PATH</code> shows each of {listSome(omitted_files)}.
            </p>
          )}
        </>
      )}
    </When>
  );
}

/** Read only when it is asked for, since an agent's files change under the reader. */
export function WorkSoFar({ issue }: { issue: Case }) {
  const { id, taken, type, worktree, status } = issue;
  const [reads, setReads] = useState(0);
  const [command, setCommand] = useState<string>();
  async function take() {
    setCommand((await act('takeIssue', { id })).conversation?.command);
    return `${id} is paused, and its worktree is yours.`;
  }
  return (
    <Panel title="Work so far">
      {worktree && (
        <p>
          {taken ? 'The worktree is yours until you give it back:' : 'Its worktree:'}{' '}
          <code class="path">{worktree}</code>
        </p>
      )}
      {taken && command && (
        <p>
          To talk to its agent, run this there: <code class="path">{command}</code>
        </p>
      )}
      <Fold summary="Its changes">
        <Patch issue={issue} cue={reads} />
        <button onClick={() => setReads(reads + 1)}>Read again</button>
      </Fold>
      {!taken && type !== 'epic' && status !== 'canceled' && (
        <div class="buttons">
          <ActionButton does={take}>Take over</ActionButton>
        </div>
      )}
    </Panel>
  );
}
