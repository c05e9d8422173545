import { Fragment } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { count } from '../../../../domain/text.js';
import { placeOf, useComments, type Comment } from '../comments.js';
import { useRead } from '../live.js';
import { parsePatch, type FilePatch, type Line } from '../patch.js';
import { Empty, Fold, useSome, When } from './basics.js';
import type { Case } from './decision.js';

const LINES_AT_ONCE = 500;
const FILES_AT_ONCE = 50;
const OPEN_FILES = 8;
const SIGNS = { added: '+', removed: '−', same: '', note: '' };

/** Characters that hide or reorder code are spelled out, since the reader is about to vouch for it. */
const revealed = (text: string) =>
  text.replace(/\r$/, '').replace(/(?!\t)[\p{Cc}\p{Bidi_Control}\u200b]/gu, (odd) => {
    return `‹U+${odd.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}›`;
  });

interface CommentProps {
  place: string;
  text: string;
  onText: (text: string) => void;
  onClose: () => void;
}

/** It is kept as it is typed, so a rejection takes it along even while this is open. */
function CommentForm({ place, text, onText, onClose }: CommentProps) {
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => box.current!.focus(), []);
  function close(event: Event): void {
    event.preventDefault();
    event.stopPropagation();
    onClose();
  }
  return (
    <form class="comment reply" onSubmit={close} onKeyDown={(event) => event.key === 'Escape' && close(event)}>
      <textarea
        ref={box}
        aria-label={`Your comment on ${place}`}
        value={text}
        onInput={(event) => onText(event.currentTarget.value)}
      />
      <div class="buttons">
        <button>Done</button>
        <button class="danger" onClick={() => onText('')}>
          Remove
        </button>
      </div>
    </form>
  );
}

/** A file is one stop for Tab, and the arrows go through its lines. */
function moveByArrows(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const buttons = [...(event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>('button.numbers')];
  const at = buttons.indexOf(event.target as HTMLElement);
  if (!step || at < 0) return;
  event.preventDefault();
  buttons[at + step]?.focus();
}

interface FileProps extends FilePatch {
  comments: Comment[];
  /** Without it, lines take no comments. */
  onComments?: (comments: Comment[]) => void;
}

function FileLines({ path, lines, comments, onComments }: FileProps) {
  const [shown, more] = useSome(lines, LINES_AT_ONCE);
  const [editing, setEditing] = useState<{ line: Line; from: HTMLElement }>();
  const firstStop = lines.find(({ kind }) => kind !== 'note');

  function close(): void {
    editing!.from.focus();
    setEditing(undefined);
  }

  function row(line: Line) {
    const place = placeOf(path, line);
    const comment = comments.find((one) => placeOf(one.path, one.line) === place);
    const numbers = [<span>{line.before}</span>, <span>{line.after}</span>, <span>{SIGNS[line.kind]}</span>];
    function keep(text: string): void {
      onComments!([...comments.filter((other) => other !== comment), ...(text ? [{ path, line, text }] : [])]);
    }
    return (
      <>
        <div class={`line ${line.kind}`}>
          {onComments && line.kind !== 'note' ? (
            <button
              class="numbers"
              tabIndex={line === firstStop ? 0 : -1}
              aria-label={`Comment on ${place}`}
              onClick={({ currentTarget }) => setEditing({ line, from: currentTarget })}
            >
              {numbers}
            </button>
          ) : (
            <span class="numbers">{numbers}</span>
          )}
          <code>{revealed(line.text)}</code>
        </div>
        {editing?.line === line ? (
          <CommentForm place={place} text={comment?.text ?? ''} onText={keep} onClose={close} />
        ) : (
          comment && <p class="comment prose">{comment.text}</p>
        )}
      </>
    );
  }
  return (
    <div class="lines" onKeyDown={moveByArrows}>
      {shown.map((line, index) => (
        <Fragment key={index}>{row(line)}</Fragment>
      ))}
      {more}
    </div>
  );
}

export function Files({ issue, patch, readOnly }: { issue: Case; patch: string; readOnly?: boolean }) {
  const files = useMemo(() => parsePatch(patch), [patch]);
  const [shown, more] = useSome(files, FILES_AT_ONCE);
  const [comments, setComments] = useComments(issue);
  const canComment = issue.stage === 'review' && !readOnly;
  if (files.length === 0) return <Empty>It changes no file.</Empty>;
  return (
    <div class="diff">
      {shown.map((file, index) => {
        const tally = (kind: Line['kind']) => file.lines.filter((line) => line.kind === kind).length;
        const summary = (
          <>
            <code>{revealed(file.path)}</code>
            <span class="tally good">+{tally('added')}</span>
            <span class="tally bad">−{tally('removed')}</span>
          </>
        );
        return (
          <Fold key={file.path} summary={summary} open={index < OPEN_FILES}>
            <FileLines
              {...file}
              comments={readOnly ? [] : comments}
              onComments={canComment ? setComments : undefined}
            />
          </Fold>
        );
      })}
      {more}
      {canComment && (
        <p class="hint">
          {count(files.length, 'file')}. Click a line's number to comment. Comments go back with a rejection.
        </p>
      )}
    </div>
  );
}

export function Diff({ issue }: { issue: Case }) {
  return (
    <When loaded={useRead('reviewIssue', { id: issue.id }, issue.work_commit)}>
      {({ diff, diff_truncated, work_commit }) => (
        <>
          {diff_truncated && (
            <p class="notice asks">
              This is only the start of a very large change. <code>git show {work_commit}</code> has all of it.
            </p>
          )}
          <Files key={work_commit} issue={issue} patch={diff} />
        </>
      )}
    </When>
  );
}
