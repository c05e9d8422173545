// The first screen: what waits for a person, and beside it what runs, what landed and what it cost.
import { useState } from 'preact/hooks';
import type { Status as IssueStatus } from '../../../../domain/issues/issue.js';
import type { Read } from '../api.js';
import { useLive } from '../live.js';
import { Ago, Badge, Empty, Figure, IssueLink, More, Panel, Prose, useSome, When } from '../parts/basics.js';
import { IssueCard, PlanCard } from '../parts/cards.js';
import { compact, dollars, statusLooks } from '../words.js';

type Status = Read<'status'>;

const CARDS_AT_ONCE = 20;

function NeedsYou() {
  const [limit, setLimit] = useState(CARDS_AT_ONCE);
  return (
    <section class="stack" aria-label="Needs you">
      <h1>Needs you</h1>
      <When loaded={useLive('listNeeds', { limit })}>
        {({ total, notices, plans, issues }) => {
          const left = total - plans.length - issues.length;
          return (
            <>
              {notices.map((text) => (
                <div class="notice asks" key={text}>
                  <Prose text={text} />
                </div>
              ))}
              {plans.map((plan) => (
                <PlanCard key={plan.id} plan={plan} />
              ))}
              {issues.map((issue) => (
                <IssueCard key={issue.id} issue={issue} />
              ))}
              {left > 0 && <More left={left} onClick={() => setLimit(limit + CARDS_AT_ONCE)} />}
              {total + notices.length === 0 && (
                <div class="panel all-clear">
                  <b>Nothing needs you.</b>
                  <span class="hint">
                    Escalations, questions, plans and work to review come here.{' '}
                    <a href="#/new">File an issue or a goal</a>.
                  </span>
                </div>
              )}
            </>
          );
        }}
      </When>
    </section>
  );
}

function Progress({ counts, spend }: Status) {
  const present = (Object.keys(statusLooks) as IssueStatus[]).filter((status) => counts[status] > 0);
  const total = present.reduce((sum, status) => sum + counts[status], 0) - counts.canceled;
  return (
    <Panel title="Progress" aside={<a href="#/report">Report</a>}>
      <div class="figures">
        <Figure value={`${counts.finalized}/${total}`} label="finalized" />
        <Figure value={dollars(spend.last_24_hours.cost_usd)} label="in 24 hours" />
        <Figure value={compact(spend.last_24_hours.tokens)} label="tokens" />
      </div>
      <div class="meter">
        {present.map((status) => (
          <span class={statusLooks[status].tone} style={{ flexGrow: counts[status] }} />
        ))}
      </div>
      <div class="legend">
        {present.map((status) => (
          <a class={statusLooks[status].tone} href={`#/issues?status=${status}`}>
            {counts[status]} {statusLooks[status].label}
          </a>
        ))}
      </div>
    </Panel>
  );
}

function Working({ agents, max_agents, waiting }: Status) {
  const slots = <span class="hint">{`${agents.length} of ${max_agents}`}</span>;
  return (
    <Panel title="Working now" aside={slots}>
      {agents.length === 0 && <Empty>No agent is running.</Empty>}
      <ul class="rows">
        {agents.map(({ agent, task, issue, title }) => (
          <li>
            <span class="dot busy pulse" />
            {issue ? <IssueLink id={issue} title={title} /> : <span class="title">{task}</span>}
            <span class="meta">{agent}</span>
          </li>
        ))}
      </ul>
      {waiting.map(({ reason, until }) => (
        <p class="hint">{until ? `${reason} (until ${new Date(until).toLocaleTimeString()})` : reason}</p>
      ))}
    </Panel>
  );
}

function Refinery() {
  const queue = useLive('listMerges', {}).data?.filter(({ state }) => state !== 'review') ?? [];
  const [shown, more] = useSome(queue, 8);
  if (queue.length === 0) return null;
  return (
    <Panel title="At the refinery">
      <ul class="rows">
        {shown.map(({ id, title, state }) => (
          <li key={id}>
            <IssueLink id={id} title={title} />
            <Badge word={state} />
          </li>
        ))}
      </ul>
      {more}
    </Panel>
  );
}

function Landed({ landed }: Status) {
  return (
    <Panel title="Landed" aside={<a href="#/issues?status=finalized">All</a>}>
      {landed.length === 0 && <Empty>Nothing yet.</Empty>}
      <ul class="rows">
        {landed.toReversed().map(({ id, title, at }) => (
          <li key={id}>
            <span class="dot good" />
            <IssueLink id={id} title={title} />
            <Ago time={at} />
          </li>
        ))}
      </ul>
    </Panel>
  );
}

export function Overview({ status }: { status?: Status }) {
  return (
    <div class="columns">
      <NeedsYou />
      {status && (
        <aside class="stack below-heading">
          <Progress {...status} />
          <Working {...status} />
          <Refinery />
          <Landed {...status} />
        </aside>
      )}
    </div>
  );
}
