// The small pieces that every view is made of. All text goes in as children, which are never read as HTML.
import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { StatusText } from '../../../../domain/issues/wording.js';
import { printable } from '../../../../domain/text.js';
import { outage, useClock, type Loaded } from '../live.js';
import { usePlace } from '../place.js';
import { useSteady } from '../steady.js';
import { ago, issueLink, statusLooks, toneOf, type Tone } from '../words.js';

export interface Parent {
  children?: ComponentChildren;
}

export function Badge({ word, tone = toneOf(word) }: { word: string; tone?: Tone }) {
  return <span class={`badge ${tone}`}>{word}</span>;
}

export function StatusBadge({ status }: { status: StatusText }) {
  return <Badge word={statusLooks[status].label} tone={statusLooks[status].tone} />;
}

/** Hive's messages put commands between backticks. */
export function Prose({ text }: { text: string }) {
  const parts = printable(text).split(/`([^`\n]+)`/);
  return <p class="prose">{parts.map((part, index) => (index % 2 ? <code>{part}</code> : part))}</p>;
}

export function Problem({ text }: { text?: string }) {
  return text ? (
    <div class="notice bad" role="alert">
      <Prose text={text} />
    </div>
  ) : null;
}

export function Ago({ time }: { time: string }) {
  return (
    <time dateTime={time} title={new Date(time).toLocaleString()}>
      {ago(time, useClock(20_000))}
    </time>
  );
}

export function IssueLink({ id, title }: { id: string; title?: string | null }) {
  return (
    <a href={issueLink(id)} class={title ? 'title' : 'id'} dir="auto">
      {title ?? id}
    </a>
  );
}

export function Panel({ title, aside, children }: Parent & { title: string; aside?: ComponentChildren }) {
  return (
    <section class="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

export const Empty = ({ children }: Parent) => <p class="empty">{children}</p>;

/** What was read, once it is there. An outage is told once, and not by every part. */
export function When<Data>({
  loaded,
  children,
}: {
  loaded: Loaded<Data>;
  children: (data: Data) => ComponentChildren;
}) {
  const { data, error } = loaded;
  return (
    <>
      {!outage.use() && <Problem text={error} />}
      {data !== undefined ? children(data) : !error && <Empty>Loading…</Empty>}
    </>
  );
}

/** Shows its end and follows it, unless the reader has scrolled up. */
export function Log({ text, label }: { text: string; label: string }) {
  const box = useRef<HTMLPreElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (follows.current) box.current!.scrollTop = box.current!.scrollHeight;
  }, [text]);
  return (
    <pre
      class="log"
      ref={box}
      tabIndex={0}
      role="region"
      aria-label={label}
      onScroll={({ currentTarget: at }) => (follows.current = at.scrollHeight - at.scrollTop - at.clientHeight < 24)}
    >
      {printable(text).trimEnd()}
    </pre>
  );
}

/** Its children are not drawn until it is open. */
export function Fold({ summary, open = false, children }: Parent & { summary: ComponentChildren; open?: boolean }) {
  const [isOpen, setOpen] = useState(open);
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && children}
    </details>
  );
}

/** The first `step` items, and a button that shows as many more. With a `place`, Back shows as many as there were. */
export function useSome<Item>(items: Item[], step: number, place?: string): [Item[], ComponentChildren] {
  const unnamed = useId();
  const [most, setMost] = usePlace(place ?? unnamed, step);
  const more = items.length > most && <More left={items.length - most} onClick={() => setMost(most + step)} />;
  return [items.slice(0, most), more];
}

interface RowsProps<Item> {
  items: Item[];
  look?: string;
  children: (item: Item) => ComponentChildren;
}

/** A list that keeps its order while the pointer is on it. */
export function Rows<Item extends { id: string | number }>({ items, look = '', children }: RowsProps<Item>) {
  const [isPointedAt, setPointedAt] = useState(false);
  const [shown] = useSteady(items, ({ id }) => id, isPointedAt);
  return (
    <ul class={`rows ${look}`} onPointerEnter={() => setPointedAt(true)} onPointerLeave={() => setPointedAt(false)}>
      {shown.map((item) => (
        <li key={item.id}>{children(item)}</li>
      ))}
    </ul>
  );
}

export function More({ left, onClick }: { left: number; onClick: () => void }) {
  return (
    <button type="button" class="more" onClick={onClick}>
      Show more ({left.toLocaleString('en-US')} left)
    </button>
  );
}

interface ChoiceProps<Value> {
  label: string;
  options: readonly Value[];
  value: Value;
  onChange: (value: Value) => void;
}

export function Choice<Value extends string>({ label, options, value, onChange }: ChoiceProps<Value>) {
  return (
    <div class="choice" role="group" aria-label={label}>
      {options.map((option) => (
        <button type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {option}
        </button>
      ))}
    </div>
  );
}

export function Figure({ value, label }: { value: ComponentChildren; label: string }) {
  return (
    <div class="figure">
      <b>{value}</b>
      <span>{label}</span>
    </div>
  );
}
