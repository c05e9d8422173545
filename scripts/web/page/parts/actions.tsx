// Buttons and boxes that change the hive.
import { createContext } from 'preact';
import { useContext, useState } from 'preact/hooks';
import { messageOf } from '../../../../domain/errors.js';
import { store, useDraft } from '../store.js';
import { Problem, Prose, type Parent } from './basics.js';

const TOAST_MS = 5000;

/** True around buttons that would act on something other than what is shown. Words can still be typed and copied. */
export const Disarmed = createContext(false);

/** By the second click of a double one, the button may mean something else. */
const isRepeat = ({ detail: clicks }: MouseEvent) => clicks > 1;

const toast = store<{ text: string; failed?: boolean } | undefined>(undefined);

function announce(news: { text: string; failed?: boolean }): void {
  toast.set(news);
  if (!news.failed) setTimeout(() => toast.get() === news && toast.set(undefined), TOAST_MS);
}

export function Toast() {
  const news = toast.use();
  return (
    <div role="status">
      {news && (
        <div class={`toast ${news.failed ? 'bad' : 'good'}`}>
          <Prose text={news.text} />
          <button class="plain" aria-label="Dismiss" onClick={() => toast.set(undefined)}>
            ×
          </button>
        </div>
      )}
    </div>
  );
}

/** `work` resolves to the words that confirm it, or to nothing if the user thought better of it. */
export function useAction(onError?: (text: string) => void) {
  const [{ busy, error }, setState] = useState<{ busy?: boolean; error?: string }>({});
  function perform(work: () => Promise<string | undefined>): void {
    if (busy) return;
    setState({ busy: true });
    work().then(
      (text) => {
        setState({});
        if (text) announce({ text });
      },
      (error: unknown) => {
        setState({ error: messageOf(error) });
        onError?.(messageOf(error));
      },
    );
  }
  return { busy, error, perform };
}

interface ButtonProps extends Parent {
  look?: 'primary' | 'danger';
  does: () => Promise<string | undefined>;
}

export function ActionButton({ look, does, children }: ButtonProps) {
  const { busy, perform } = useAction((text) => announce({ text, failed: true }));
  const press = (click: MouseEvent) => isRepeat(click) || perform(does);
  return (
    <button type="button" class={look} aria-busy={busy} disabled={useContext(Disarmed)} onClick={press}>
      {children}
    </button>
  );
}

interface ReplyProps extends Parent {
  /** What its draft is kept under. */
  name: string;
  label: string;
  button: string;
  primary?: boolean;
  /** It can be sent empty. */
  optional?: boolean;
  send: (text: string) => Promise<string>;
}

/** A box for words, and the button that sends them. Its children are the other things that could be done instead. */
export function Reply({ name, label, button, primary = true, optional, send, children }: ReplyProps) {
  const [text, setText] = useDraft(name, '');
  const { busy, error, perform } = useAction();
  const isDisarmed = useContext(Disarmed);
  function submit(event: Event): void {
    event.preventDefault();
    if (isDisarmed) return;
    perform(async () => {
      if (!optional && !text.trim()) throw new Error('Write something first.');
      const done = await send(text.trim());
      setText('');
      return done;
    });
  }
  return (
    <form class="reply" onSubmit={submit}>
      <textarea
        rows={1}
        aria-label={label}
        placeholder={label}
        required={!optional}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <div class="buttons">
        <button
          class={primary ? 'primary' : undefined}
          aria-busy={busy}
          disabled={isDisarmed}
          onClick={(click) => isRepeat(click) && click.preventDefault()}
        >
          {button}
        </button>
        {children}
      </div>
      <Problem text={error} />
    </form>
  );
}

/** Asks first if there is anything unsent. `unsent` has its names, with false for what there is none of. */
export function mayDrop(action: string, ...unsent: (string | false)[]): boolean {
  const named = unsent.filter(Boolean).join(' and ');
  return !named || confirm(`${action}, and drop ${named}?`);
}
