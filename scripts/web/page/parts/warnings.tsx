// Warnings lie along the window's lower edge, where they are in view at any scroll and their coming moves nothing.
import { count, firstLine } from '../../../../domain/text.js';
import { Fold, Problem, Prose } from './basics.js';

/** `trouble` is why the page cannot tell how the hive is. */
export function Warnings({ trouble, notices }: { trouble?: string; notices: string[] }) {
  if (trouble) return <Problem text={`${trouble}\nWhat this page shows may be out of date.`} />;
  if (notices.length === 0) return null;
  // One that the reader has folded opens again for news.
  return (
    <section class="notice asks" aria-label="Warnings" key={notices.map(firstLine).join()}>
      <Fold summary={count(notices.length, 'warning')} open>
        {notices.map((text) => (
          <Prose text={text} />
        ))}
      </Fold>
    </section>
  );
}
