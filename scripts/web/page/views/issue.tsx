import type { ComponentChildren } from 'preact';
import { hasEnded, priorityNames } from '../../../../domain/issues/issue.js';
import { useLive } from '../live.js';
import { Attempts, LastTest } from '../parts/attempts.js';
import { Ago, Badge, Empty, IssueLink, Log, Panel, Prose, StatusBadge, useSome, When } from '../parts/basics.js';
import { Decision, type Case } from '../parts/decision.js';
import { Diff } from '../parts/diff.js';
import { Mends, RedRuns } from '../parts/setbacks.js';
import { spendText } from '../words.js';

const OUTPUT_MS = 1000;

function Output({ id, status }: Case) {
  const loaded = useLive('readOutput', { issue: id }, hasEnded(status) ? undefined : OUTPUT_MS);
  return (
    <Panel title="Output" aside={status === 'in_progress' && <Badge word="live" tone="busy" />}>
      <When loaded={loaded}>
        {(runs) => {
          const texts = runs.filter(({ text }) => text).map(({ agent, text }) => `── ${agent} ──\n${text.trimEnd()}`);
          if (texts.length === 0) return <Empty>Its agents have printed nothing.</Empty>;
          return <Log label="What its agents printed" text={texts.join('\n\n')} />;
        }}
      </When>
    </Panel>
  );
}

function History({ id }: Case) {
  const [shown, more] = useSome(useLive('listEvents', { issue: id, lines: 200 }).data?.toReversed() ?? [], 10);
  return (
    <Panel title="History">
      <ul class="rows history">
        {shown.map((event) => (
          <li key={event.id}>
            <span>{event.text}</span>
            <Ago time={event.at} />
          </li>
        ))}
      </ul>
      {more}
    </Panel>
  );
}

function Facts(issue: Case) {
  const links = (ids: string[]) => ids.length > 0 && ids.map((id) => <IssueLink id={id} />);
  // The address can come from a variable, and a link could otherwise be a script.
  const run = /^https?:/.test(issue.temporal_url ?? '') && (
    <a href={issue.temporal_url!} target="_blank" rel="noreferrer">
      Open in Temporal ↗
    </a>
  );
  const facts: Record<string, ComponentChildren> = {
    Type: issue.type,
    Priority: priorityNames[issue.priority] ?? issue.priority,
    Agent: issue.agent,
    Spent: spendText(issue),
    Epic: links(issue.parent ? [issue.parent] : []),
    'Depends on': links(issue.depends_on),
    Tags: issue.tags.join(', '),
    Domain: issue.domain.join(', '),
    Deadline: issue.deadline && new Date(issue.deadline).toLocaleString(),
    Commit: issue.commit && <code>{issue.commit.slice(0, 8)}</code>,
    Filed: <Ago time={issue.created_at} />,
    Run: run,
  };
  return (
    <Panel title="Details" aside={<a href={`#/graph?around=${issue.id}`}>In the graph</a>}>
      <dl class="facts">
        {Object.entries(facts).map(([name, value]) => value && [<dt>{name}</dt>, <dd>{value}</dd>])}
      </dl>
    </Panel>
  );
}

function Children({ issue }: { issue: Case }) {
  const [shown, more] = useSome(issue.children, 50);
  return (
    <Panel title="Issues in it" aside={<a href={`#/graph?epic=${issue.id}`}>Graph</a>}>
      <ul class="rows">
        {shown.map(({ id, title, status }) => (
          <li key={id}>
            <IssueLink id={id} title={title} />
            <StatusBadge status={status} />
          </li>
        ))}
      </ul>
      {more}
    </Panel>
  );
}

function Body({ issue }: { issue: Case }) {
  const { id, title, status, stage, paused, reason, waiting_for, description, summary, attempts } = issue;
  const asks = stage === 'answer' || stage === 'review' || stage === 'escalated';
  const standing = asks || status === 'canceled' ? reason : waiting_for;
  return (
    <>
      <header class="heading">
        <h1 dir="auto">{title}</h1>
        <span class="id">{id}</span>
        <StatusBadge status={status} />
        {stage === 'review' && <Badge word="waits for review" tone="held" />}
        {paused && <Badge word="paused" />}
      </header>
      <div class="columns">
        <div class="stack">
          {(standing || !hasEnded(status)) && (
            <div class={stage === 'review' ? 'panel in-reach' : 'panel'}>
              {standing && <Prose text={standing} />}
              {stage === 'escalated' && <LastTest issue={issue} />}
              <Decision issue={issue} />
            </div>
          )}
          {description && (
            <Panel title="Description">
              <Prose text={description} />
            </Panel>
          )}
          {(issue.work_commit || summary) && (
            <Panel title="Result">
              {summary && <Prose text={summary} />}
              {issue.work_commit && <Diff issue={issue} />}
            </Panel>
          )}
          {issue.mends.length > 0 && <Mends issue={issue} />}
          {issue.red_runs.length > 0 && <RedRuns {...issue} />}
          {issue.children.length > 0 && <Children issue={issue} />}
          {attempts.length > 0 && <Output {...issue} />}
          {attempts.length > 0 && (
            <Panel title="Attempts">
              <Attempts attempts={attempts} />
            </Panel>
          )}
        </div>
        <aside class="stack">
          <Facts {...issue} />
          <History {...issue} />
        </aside>
      </div>
    </>
  );
}

export function IssueView({ id }: { id: string }) {
  return <When loaded={useLive('showCase', { id })}>{(issue) => <Body issue={issue} />}</When>;
}
