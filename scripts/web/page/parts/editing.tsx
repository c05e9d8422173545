// The forms that file an issue and change one.
import { hasEnded, priorityNames } from '../../../../domain/issues/issue.js';
import { act } from '../live.js';
import { useDraft } from '../store.js';
import { priorityText } from '../words.js';
import { useAction } from './actions.js';
import { Panel, Problem } from './basics.js';
import { BlockerList, BlockerPicker, type Blocker } from './blockers.js';
import type { Case } from './decision.js';

const NAMES = ['title', 'description', 'priority'] as const;
type Texts = Record<(typeof NAMES)[number], string>;

/** Gives the props that tie a box to one of the values. */
export function fieldsOf<Values>(values: Values, save: (values: Values) => void) {
  return <Name extends keyof Values>(name: Name) => ({
    value: values[name],
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      save({ ...values, [name]: currentTarget.value }),
  });
}

export const options = (names: readonly string[]) => names.map((name) => <option>{name}</option>);

export function TextFields({
  field,
}: {
  field: (name: keyof Texts) => ReturnType<ReturnType<typeof fieldsOf<Texts>>>;
}) {
  return (
    <>
      <label class="wide">
        Title <input required data-first {...field('title')} />
      </label>
      <label class="wide">
        Description
        <textarea rows={6} placeholder="What should be true when it is done?" {...field('description')} />
      </label>
      <label>
        Priority{' '}
        <select {...field('priority')}>{options([...priorityNames, priorityText(priorityNames.length)])}</select>
      </label>
    </>
  );
}

const textsOf = ({ title, description, priority }: Case): Texts => ({
  title,
  description,
  priority: priorityText(priority),
});

/** `before` is the issue as it was when the edit began. */
const useEdit = ({ id }: Case) => useDraft<{ before: Texts; after: Texts } | null>(`edit ${id}`, null);

export function EditButton({ issue }: { issue: Case }) {
  const [edit, setEdit] = useEdit(issue);
  return edit || hasEnded(issue.status) ? null : (
    <button class="edit" onClick={() => setEdit({ before: textsOf(issue), after: textsOf(issue) })}>
      Edit
    </button>
  );
}

/** It sends only what was changed, and asks before it replaces what someone else has changed meanwhile. */
export function EditForm({ issue }: { issue: Case }) {
  const [edit, setEdit] = useEdit(issue);
  const { busy, error, perform } = useAction();
  if (!edit) return null;
  const { before, after } = edit;
  async function save() {
    const changed = NAMES.filter((name) => after[name] !== before[name]);
    const clashes = changed.filter((name) => ![before[name], after[name]].includes(textsOf(issue)[name]));
    if (clashes.length > 0 && !confirm(`Its ${clashes.join(' and ')} changed while you were editing. Replace that?`))
      return undefined;
    if (changed.length > 0)
      await act('updateIssue', { id: issue.id, ...Object.fromEntries(changed.map((name) => [name, after[name]])) });
    setEdit(null);
    return changed.length > 0 ? `Saved ${issue.id}.` : undefined;
  }
  return (
    <form class="panel fields" aria-label="Edit" onSubmit={(event) => (event.preventDefault(), perform(save))}>
      <TextFields field={fieldsOf(after, (after) => setEdit({ before, after }))} />
      <Problem text={error} />
      <div class="buttons wide">
        <button class="primary" aria-busy={busy}>
          Save
        </button>
        <button type="button" class="danger" onClick={() => setEdit(null)}>
          Discard
        </button>
      </div>
    </form>
  );
}

export function Blockers({ issue: { id, status, blockers, depends_on } }: { issue: Case }) {
  const { error, perform } = useAction();
  const change = (action: 'addDependency' | 'removeDependency', words: string) => (blocker: Blocker) =>
    perform(() => act(action, { id, blocker: blocker.id }).then(() => `${id} ${words} ${blocker.id}.`));
  const takesMore = status === 'open' || status === 'escalated';
  if (blockers.length === 0 && !takesMore) return null;
  return (
    <Panel title="Depends on">
      <BlockerList
        blockers={blockers}
        own={depends_on}
        onRemove={hasEnded(status) ? undefined : change('removeDependency', 'no longer waits for')}
      />
      {takesMore && <BlockerPicker except={[id, ...depends_on]} onPick={change('addDependency', 'waits for')} />}
      <Problem text={error} />
    </Panel>
  );
}
