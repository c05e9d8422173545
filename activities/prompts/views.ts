// What each task's prompt is told, from the ledger.
import { PERSON, type Agent } from '../../domain/agents/agent.js';
import { fitMessages, messageText } from '../../domain/agents/messages.js';
import type { Task } from '../../domain/agents/runs.js';
import { teamDomains, withRole } from '../../domain/agents/team.js';
import type { Issue, Work } from '../../domain/issues/issue.js';
import { shorten } from '../../domain/text.js';
import { evidenceText, listEvents } from '../../ledger/events.js';
import { listAttempts } from '../../ledger/issues/attempts.js';
import { blockersOf } from '../../ledger/issues/dependencies.js';
import { childrenOf, getIssue } from '../../ledger/issues/issues.js';
import type { Ledger } from '../../ledger/ledger.js';
import { plans } from '../../ledger/queen/plans.js';
import { votes } from '../../ledger/queen/votes.js';
import type { Services } from '../services.js';
import { turnView } from '../swarms/turn.js';
import { asData } from './origin.js';
import { quoted } from './render.js';
import { revisionView } from './revision.js';

const DETAIL_CHARACTERS = 6000;
const DIFF_CHARACTERS = 40_000;
const MOST_LISTED = 50;

/** `topic` is what notes are recalled by. `template` is the task's file, if that is not named after the task. */
export type View = { topic: string; template?: string } & Record<string, unknown>;

function issueView(ledger: Ledger, issue: Issue): View {
  const epic = issue.parent ? getIssue(ledger, issue.parent) : undefined;
  const conversation = listEvents(ledger, { issue: issue.id, type: 'message', last: 200 })
    .map(({ data }) => data)
    .filter(({ from, type, task }) => type === 'question' || (type === 'task' && (from === PERSON || task.context)))
    .map((message) => ({ from: message.from, text: messageText(message) }));
  return {
    topic: [issue.title, ...issue.domain, ...issue.tags, issue.description].join(' '),
    issue: { ...issue, description: asData(issue.description, issue.source) },
    epic: epic && { title: epic.title, description: shorten(epic.description, 1500) },
    conversation: fitMessages(conversation),
    summary: issue.summary,
  };
}

function workView(ledger: Ledger, issue: Issue, agent: Agent) {
  const blockers = blockersOf(ledger, issue).flatMap((b) =>
    b.type === 'epic' ? [b, ...childrenOf(ledger, b.id)] : [b],
  );
  const earlier = listAttempts(ledger, issue.id).filter(
    ({ number, outcome }) => number < issue.progress.attempt && outcome !== 'success',
  );
  const room = Math.max(600, Math.floor(24_000 / Math.max(1, blockers.length)));
  return {
    attempt: issue.progress.attempt,
    research: issue.type === 'research',
    domains: agent.role === 'worker' && agent.domain.join(', '),
    blockers: blockers.slice(0, MOST_LISTED).map(({ id, title, status, summary }) => {
      return { id, title, landed: status === 'finalized', summary: shorten(summary ?? '', room) };
    }),
    failures: earlier.slice(-5).map(({ number, agent, summary, evidence }, index, all) => {
      const detail = evidenceText(ledger, evidence);
      const room = index === all.length - 1 ? DETAIL_CHARACTERS : DETAIL_CHARACTERS / 6;
      return { number, agent, summary, detail: summary?.includes(detail) ? '' : quoted(detail, room, 'end') };
    }),
  };
}

export async function taskView(
  { context, ledger, repository }: Services,
  task: Task,
  agent: Agent,
  issue?: Issue,
): Promise<View> {
  const diff = async (work: Work, room = DIFF_CHARACTERS) =>
    quoted(await repository.diff(work, room + 1), room, 'start');
  switch (task.kind) {
    case 'work':
      return {
        ...issueView(ledger, issue!),
        ...workView(ledger, issue!, agent),
        ...revisionView(context, ledger, issue!),
      };
    case 'mend': {
      const { reason, evidence } = issue!.progress.problem!;
      const detail = quoted(evidenceText(ledger, evidence), DETAIL_CHARACTERS, 'end');
      return { ...issueView(ledger, issue!), problem: reason, detail };
    }
    case 'critique':
      return { ...issueView(ledger, issue!), diff: task.work && (await diff(task.work)) };
    case 'route': {
      const specialists = withRole(context.team, 'worker').filter(({ domain }) => domain.length > 0);
      return {
        ...issueView(ledger, issue!),
        specialists: specialists.map(({ id, domain }) => ({ id, domains: domain.join(', ') })),
      };
    }
    case 'answer':
      return { ...issueView(ledger, issue!), question: issue!.reason };
    case 'summary': {
      const children = childrenOf(ledger, task.epic).slice(0, 4 * MOST_LISTED);
      const told = children.map((child) => ({
        ...child,
        summary: shorten(child.summary ?? child.reason ?? '', 40_000 / children.length),
      }));
      return { ...issueView(ledger, getIssue(ledger, task.epic)), children: told };
    }
    case 'scout': {
      const { goal, source } = plans.get(ledger, task.plan);
      return { topic: goal, goal: asData(goal, source), domains: agent.domain.join(', ') };
    }
    case 'plan': {
      const { goal, source, scouting, issues, feedback, auto_approve } = plans.get(ledger, task.plan);
      const proposal = issues.length > 0 && quoted(JSON.stringify(issues, null, 1), DIFF_CHARACTERS, 'start');
      return {
        topic: goal,
        goal: asData(goal, source),
        scouting,
        proposal,
        feedback: fitMessages(feedback),
        attended: !auto_approve,
        domains: teamDomains(context.team).join(', '),
      };
    }
    case 'board':
    case 'flock':
      return turnView(context, ledger, task);
    case 'vote': {
      const { question, candidates = [] } = votes.get(ledger, task.vote);
      const shown = candidates.map(async ({ id, work, evidence }) => {
        const summary = evidenceText(ledger, evidence);
        return { id, commit: work.commit, summary, diff: await diff(work, DIFF_CHARACTERS / candidates.length) };
      });
      return { topic: question, question, candidates: await Promise.all(shown) };
    }
  }
}
