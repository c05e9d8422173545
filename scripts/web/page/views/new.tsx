// Files an issue, or gives the queen a goal to plan.
import { useState } from 'preact/hooks';
import { issueTypes, priorityNames } from '../../../../domain/issues/issue.js';
import { act, useLive } from '../live.js';
import { Reply, useAction } from '../parts/actions.js';
import { Ago, Badge, Choice, IssueLink, Panel, Problem, Prose, useSome } from '../parts/basics.js';
import { useDraft } from '../store.js';
import { issueLink } from '../words.js';

const KINDS = ['An issue', 'A goal'] as const;
const BLANK = { title: '', description: '', type: 'task', priority: 'medium', depends_on: '', tags: '' };

function IssueForm() {
  const [fields, setFields] = useDraft('new issue', BLANK);
  const { busy, error, perform } = useAction();
  const field = (name: keyof typeof BLANK) => ({
    value: fields[name],
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      setFields({ ...fields, [name]: currentTarget.value }),
  });
  function submit(event: Event): void {
    event.preventDefault();
    perform(async () => {
      const { id } = await act('createIssue', fields);
      setFields(BLANK);
      location.hash = issueLink(id);
      return `Filed ${id}.`;
    });
  }
  const options = (names: readonly string[]) => names.map((name) => <option>{name}</option>);
  return (
    <form class="panel fields" onSubmit={submit}>
      <label class="wide">
        Title <input required data-first {...field('title')} />
      </label>
      <label class="wide">
        Description
        <textarea rows={6} placeholder="What should be true when it is done?" {...field('description')} />
      </label>
      <label>
        Type <select {...field('type')}>{options(issueTypes)}</select>
      </label>
      <label>
        Priority <select {...field('priority')}>{options(priorityNames)}</select>
      </label>
      <label>
        Depends on <input placeholder="Ids, with commas between" {...field('depends_on')} />
      </label>
      <label>
        Tags <input placeholder="With commas between" {...field('tags')} />
      </label>
      <Problem text={error} />
      <div class="buttons wide">
        <button class="primary" aria-busy={busy}>
          File issue
        </button>
      </div>
    </form>
  );
}

function Plans() {
  const [shown, more] = useSome(useLive('listPlans', {}).data ?? [], 10);
  if (shown.length === 0) return null;
  return (
    <Panel title="Plans">
      <ul class="rows ruled wraps">
        {shown.map(({ id, state, title, goal, epic, reason, created_at }) => (
          <li key={id}>
            {epic ? <IssueLink id={epic} title={title ?? goal} /> : <span class="title">{title ?? goal}</span>}
            {(state === 'question' || state === 'proposed') && <a href="#/">Needs you</a>}
            <Badge word={state} />
            <Ago time={created_at} />
            {state === 'failed' && reason && <Prose text={reason} />}
          </li>
        ))}
      </ul>
      {more}
    </Panel>
  );
}

function GoalForm() {
  const plan = (goal: string) => act('makePlan', { goal, detach: true }).then(() => 'The queen is planning it.');
  return (
    <>
      <div class="panel goal">
        <p class="hint">The queen splits a goal into issues. Nothing is filed until you approve her plan.</p>
        <Reply name="new goal" label="What do you want done?" button="Plan it" send={plan} />
      </div>
      <Plans />
    </>
  );
}

export function NewView() {
  const [kind, setKind] = useState<(typeof KINDS)[number]>('An issue');
  return (
    <div class="stack narrow">
      <header class="heading spread">
        <h1>New</h1>
        <Choice label="What to file" options={KINDS} value={kind} onChange={setKind} />
      </header>
      {kind === 'An issue' ? <IssueForm /> : <GoalForm />}
    </div>
  );
}
