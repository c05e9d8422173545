// Gives a workflow's request for an agent either a run, or a reason to wait.
import type { Agent } from '../../domain/agents/agent.js';
import { isHeldOut } from '../../domain/agents/notes.js';
import { isSwarmTask, roleFor, type AgentRequest, type Assignment } from '../../domain/agents/runs.js';
import { explainScore } from '../../domain/agents/scoring.js';
import { crossesVendors, findAgent, HIVE, succession, withRole } from '../../domain/agents/team.js';
import type { Config, Wait } from '../../domain/config.js';
import { CRITICAL, type Issue } from '../../domain/issues/issue.js';
import type { Settings } from '../../domain/settings.js';
import { firstLine } from '../../domain/text.js';
import { sendMessage } from '../../ledger/agents/messages.js';
import { findRun, runsOf, type Run } from '../../ledger/agents/runs.js';
import { issueOverBudget } from '../../ledger/agents/usage.js';
import { addWaiter, removeWaiter } from '../../ledger/agents/waiters.js';
import { listAttempts, openAttempt } from '../../ledger/issues/attempts.js';
import { changeIssue, claimed } from '../../ledger/issues/issues.js';
import type { Ledger } from '../../ledger/ledger.js';
import { wake } from '../../ledger/outbox.js';
import { getProject } from '../../ledger/projects.js';
import { isTurnDue } from '../../ledger/swarms/swarms.js';
import { hostsFor, isMovable, placeRun, withHosts } from '../hosts/placement.js';
import { barrier, emergencyWait } from '../issues/admission.js';
import { recordSuccession } from '../queen/succession.js';
import { ranked, requestedAgent, scoredAgents, whyNone, workersFor, type ScoredAgent } from './roster.js';

export type Request = AgentRequest & { run: string; workflow: string };

/** Those who may take the task, best first. The queen's tasks go down the line of succession. */
function candidates(ledger: Ledger, config: Config, { task, only }: Request, issue?: Issue): ScoredAgent[] {
  const { team } = config;
  const named = only === undefined ? undefined : findAgent(team, only);
  if (named) return scoredAgents(ledger, config, [named]);
  const role = roleFor[task.kind];
  if (role === 'queen') return scoredAgents(ledger, config, succession(team, getProject(ledger).abdicated));
  const agents = task.kind === 'work' && issue ? workersFor(team, issue) : withRole(team, role);
  // A router or critic that was taken off the team while an issue had need of it is stood in for.
  return ranked(ledger, config, agents.length > 0 ? agents : withRole(team, 'worker'), issue?.domain ?? []);
}

function choose(all: ScoredAgent[], { task, prefer }: Request, avoid: string[]): ScoredAgent[] | Wait {
  const preferred = all.find(({ agent, cooling }) => agent.id === prefer && !cooling);
  const awake = all.filter(({ cooling }) => !cooling);
  const others = awake.filter(({ agent }) => !avoid.includes(agent.id));
  // An heir stands in for a queen who is out, not for one who is busy.
  const eligible = roleFor[task.kind] === 'queen' ? awake.slice(0, 1) : others.length > 0 ? others : awake;
  const pool = preferred ? [preferred] : eligible;
  const free = pool.filter(({ full }) => !full);
  return free.length > 0 ? free : whyNone(pool.length > 0 ? pool : all);
}

/** The agents that other candidates of this attempt have. */
function rivals(ledger: Ledger, { task }: Request, issue?: Issue): string[] {
  if (task.kind !== 'work' || !task.candidate || !issue) return [];
  const isRival = ({ task: other }: Run) =>
    other.kind === 'work' && other.attempt === task.attempt && other.candidate !== task.candidate;
  return runsOf(ledger, issue.id)
    .filter(isRival)
    .map(({ agent }) => agent);
}

function modelFor(ledger: Ledger, agent: Agent, issue: Issue): string | undefined {
  const first = runsOf(ledger, issue.id).find(({ task }) => task.kind === 'work');
  return issue.model && !crossesVendors(first?.backend ?? agent.backend, agent.backend) ? issue.model : agent.model;
}

function explain(config: Config, request: Request, issue: Issue, [chosen, ...others]: ScoredAgent[]): string {
  if (issue.progress.handedUp) return 'the issue was handed up to the queen';
  if (requestedAgent(config.team, issue)) return 'a person asked for this agent';
  if (request.prefer === chosen!.agent.id) return 'it goes on with its own work';
  const backups = others.slice(0, 2).map(({ agent }) => agent.id);
  return `best ${explainScore(chosen!)}${backups.length > 0 ? `; backups: ${backups.join(', ')}` : ''}`;
}

function handOver(ledger: Ledger, config: Config, request: Request, issue: Issue, order: ScoredAgent[]): void {
  const agent = order[0]!.agent.id;
  const last = listAttempts(ledger, issue.id).at(-1);
  const held_out = isHeldOut(issue.id, config.settings.notes_holdout);
  openAttempt(ledger, issue, { agent, why: explain(config, request, issue, order), held_out });
  const changed = changeIssue(ledger, issue, { status: 'in_progress', progress: { ...issue.progress, agent } });
  if (last?.number === issue.progress.attempt && last.agent === agent) return;
  sendMessage(ledger, changed, { from: HIVE, to: agent, type: 'task' });
}

function assigned(ledger: Ledger, settings: Settings, run: Pick<Run, 'agent' | 'role' | 'host' | 'task'>): Assignment {
  const { agent, role, host, task } = run;
  const key = role in settings.role_shares ? (role as keyof Settings['role_shares']) : 'worker';
  return {
    kind: 'assigned',
    agent,
    host: host ?? undefined,
    movable: isMovable(ledger, task) || undefined,
    heartbeatMs: settings.heartbeat_timeout,
    share: { key, weight: settings.role_shares[key] },
  };
}

/** `isAtHome` tells whether this machine holds a worktree, which then never goes to a host. */
export function assignRun(
  ledger: Ledger,
  config: Config,
  request: Request,
  isAtHome: (worktree: string) => boolean,
): Assignment {
  return ledger.transaction(() => {
    const { run, workflow, task, claim } = request;
    const issue = claim && claimed(ledger, claim);
    if (claim && !issue) return { kind: 'superseded' };
    const earlier = findRun(ledger, run);
    if (earlier) return assigned(ledger, config.settings, earlier);
    if (isSwarmTask(task) && !isTurnDue(ledger, config.settings, task)) return { kind: 'superseded' };
    const overBudget = issue && issueOverBudget(ledger, config.settings, issue);
    if (overBudget) return { kind: 'halted', reason: overBudget };

    const all = candidates(ledger, config, request, issue);
    const choice = hostsFor(ledger, task, issue?.id, isAtHome);
    const isFirstStart = issue && issue.priority !== CRITICAL && listAttempts(ledger, issue.id).length === 0;
    const order =
      barrier(ledger, config, issue !== undefined) ??
      (isFirstStart ? emergencyWait(ledger) : undefined) ??
      choose(withHosts(all, choice.hosts), request, [...(request.avoid ?? []), ...rivals(ledger, request, issue)]);
    if (!Array.isArray(order)) {
      const { reason, person, until } = order;
      addWaiter(ledger, { run, workflow, issue: issue?.id, reason, person, until });
      wake(ledger, 'dispatch');
      return { kind: 'wait', reason: firstLine(reason), person, until };
    }

    const { agent } = order[0]!;
    const isWork = task.kind === 'work' && issue !== undefined;
    const role = isWork ? issue.role : roleFor[task.kind];
    const model = isWork ? modelFor(ledger, agent, issue) : agent.model;
    const host = placeRun(
      ledger,
      config.settings,
      all.find((scored) => scored.agent === agent)!,
      choice,
    );
    const row = { id: run, workflow, issue: issue?.id, epoch: issue?.epoch, task, role, agent: agent.id, host };
    ledger.insert('runs', {
      ...row,
      backend: agent.backend,
      model,
      timeout_ms: request.timeoutMs,
      created_at: Date.now(),
    });
    removeWaiter(ledger, run);
    if (isWork) handOver(ledger, config, request, issue, order);
    if (role === 'queen')
      recordSuccession(ledger, agent.id, all[0]!.agent.id, all[0]!.cooling?.reason ?? 'first in line');
    return assigned(ledger, config.settings, row);
  });
}
