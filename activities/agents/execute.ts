// Carries out one briefing on this machine: a place to work, the agent, and hive's own checks of what it did.
import { join } from 'node:path';
import type { Agent } from '../../domain/agents/agent.js';
import type { SwarmTask } from '../../domain/agents/runs.js';
import { findAgent } from '../../domain/agents/team.js';
import type { Oversight } from '../../system/git/prepare.js';
import { adminDir, type Worktree } from '../../system/git/pool.js';
import { check, seal } from '../../system/git/commit.js';
import { catchUp, inWorktree, openWorktree, retireWorktrees, withScratchWorktree } from '../../system/git/worktrees.js';
import { Checkpoints, takeOverWork } from '../hosts/checkpoints.js';
import { lowDisk, obstacleFrom } from '../../system/machine.js';
import { OutputLog } from '../../system/processes/log.js';
import { withPort } from '../../system/processes/ports.js';
import { render } from '../prompts/render.js';
import { runLog, type Site } from '../../system/project.js';
import { placeOfTurn } from '../swarms/turn.js';
import { agentFiles, harvestNotes, readResult, remove } from './agent-files.js';
import type { Briefing, Conclusion, Workspace } from './home.js';
import { interview } from './converse.js';
import type { Line } from './reporter.js';
import { withMemory } from '../../system/processes/memory.js';
import { fromCheckout } from '../../system/processes/command-line.js';
import type { Seat } from './turn.js';

type Booking = Pick<Seat, 'site' | 'agent' | 'briefing' | 'line' | 'env'>;
type IssueWorkspace = Extract<Workspace, { kind: 'issue' }>;

type Spot = Pick<Seat, 'cwd' | 'writable' | 'files'> & Partial<Pick<Seat, 'env'>>;

function seatAt(booking: Booking, { env, ...spot }: Spot): Seat {
  const { site, briefing, line } = booking;
  return {
    ...booking,
    ...spot,
    log: new OutputLog(runLog(site, line.caller.run)),
    env: { ...booking.env, ...env, HIVE_RESULT_FILE: spot.files.result, HIVE_NOTES_FILE: spot.files.notes },
    session: briefing.session,
    workedMs: 0,
  };
}

function seatIn(booking: Booking, worktree: Worktree): Seat {
  const shared = ['objects', 'refs', 'logs'].map((folder) => join(booking.site.gitDir, folder));
  const { path } = worktree;
  return seatAt(booking, { cwd: path, writable: [...shared, adminDir(worktree)], files: agentFiles(path) });
}

/** Success is judged by code: there is a diff, the hooks accept it, and the checks pass. */
async function verify(
  seat: Seat,
  worktree: Worktree,
  workspace: IssueWorkspace,
  said: Conclusion,
): Promise<Conclusion> {
  if (said.kind !== 'answered' || !['success', 'merged'].includes(said.report.result.status ?? '')) return said;
  const { site, env, line } = seat;
  const sealed = await seal(
    site,
    worktree,
    { ...workspace.label, message: said.report.result.commit_message },
    line.signal,
  );
  if (sealed.kind === 'failed') return sealed.cause === 'no_change' && !workspace.needsDiff ? said : sealed;
  const run = (setting: 'check_command' | 'test_command') =>
    check(site, worktree, sealed.work, { setting, env, log: seat.log.file, signal: line.signal });
  return (
    (await run('check_command')) ??
    (workspace.test ? await run('test_command') : undefined) ?? { ...said, work: sealed.work }
  );
}

/** Set-up can take minutes, so a person who follows the run sees its output too. */
const oversee = ({ site, line }: Booking): Oversight => ({ signal: line.signal, log: runLog(site, line.caller.run) });

async function open(booking: Booking, { name, checkpoint }: IssueWorkspace) {
  if (checkpoint) await takeOverWork(booking.site, name, checkpoint);
  return openWorktree(booking.site, name, oversee(booking));
}

async function workOnIssue(booking: Booking, workspace: IssueWorkspace): Promise<Conclusion> {
  const { site, briefing, line } = booking;
  const opened = await open(booking, workspace).catch((error: unknown) => obstacleFrom(error, 'set-up'));
  if ('kind' in opened) return opened;
  const { worktree, resumed } = opened;
  // Only now, so that a switch does not get back the very folder that it leaves.
  const generation = (name: string) => name.replace(/c\d+$/, '');
  await retireWorktrees(site, workspace.label.issue, (name) => generation(name) !== generation(workspace.name));

  const conflicts = resumed && workspace.catchUp ? await catchUp(site, worktree, oversee(booking)) : [];
  const state = resumed ? `\n${render('resumed', { base: worktree.base, target: site.target, conflicts })}` : '';
  const seat = seatIn(booking, worktree);
  const saying = briefing.report
    ? Promise.resolve({ kind: 'answered' as const, report: briefing.report })
    : interview(seat, briefing.prompt + state);
  const checkpoints = site.host === null ? undefined : new Checkpoints(site, line, worktree);
  const verifying = (checkpoints?.during(saying) ?? saying).then((said) => verify(seat, worktree, workspace, said));
  const verified = await (checkpoints?.finish(verifying) ?? verifying);
  return verified.kind === 'failed' ? (lowDisk(site.home, site.settings) ?? verified) : verified;
}

/** An agent may have finished while no worker was there to see it. What it left then counts, and it is not run again. */
async function workInSwarm(booking: Booking, task: SwarmTask): Promise<Conclusion> {
  const { site, agent, briefing, line } = booking;
  const seat = seatAt(booking, placeOfTurn(site, task));
  const left = readResult(seat.files, task.kind);
  const report = left.kind === 'valid' && left.report.result.status !== 'failure' ? left.report : briefing.report;
  if (!report) return interview(seat, briefing.prompt);
  if (agent.backend === 'command') line.spend(left.usage ?? {});
  await line.checkIn({ report });
  await harvestNotes(seat.files, line);
  remove(seat.files.result);
  return { kind: 'answered', report };
}

async function workOn(booking: Booking): Promise<Conclusion> {
  const { site, briefing, line } = booking;
  const { workspace, report, prompt } = briefing;
  if (workspace.kind === 'issue') return inWorktree(site, workspace.name, () => workOnIssue(booking, workspace));
  if (workspace.kind === 'swarm') return workInSwarm(booking, workspace.task);
  if (report) return { kind: 'answered', report };
  const scratch = { name: `scratch-${line.caller.holder}`, commit: workspace.commit, ...oversee(booking) };
  return withScratchWorktree(site, scratch, (worktree) => interview(seatIn(booking, worktree), prompt));
}

function whyUnusable(agent: Agent, { settings }: Site): string | undefined {
  if (!agent.command) return `it has no program. Set agent_command, or \`command\` for ${agent.id} in .hive/team.yaml.`;
  return settings.sandbox && agent.backend === 'command'
    ? 'sandbox is true, and a plain command has no sandbox.'
    : undefined;
}

export async function carryOut(site: Site, given: Briefing, line: Line): Promise<Conclusion> {
  const profile = findAgent(site.team, given.agent);
  if (!profile) return { kind: 'unavailable', reason: `the team on ${site.host} has no agent ${given.agent}.` };
  const reason = whyUnusable(profile, site);
  if (reason) return { kind: 'unavailable', reason };
  const agent = { ...profile, command: fromCheckout(site.root, profile.command!) };
  // A host may run the agent on another backend, to which the home's model means nothing.
  const model = (profile.backend === given.backend ? given.model : null) ?? profile.model ?? null;
  const briefing = site.host === null ? given : { ...given, model };
  const env = {
    HIVE_ISSUE_ID: briefing.issue ?? '',
    HIVE_ROLE: briefing.role,
    HIVE_AGENT_ID: agent.id,
    HIVE_ATTEMPT: String(briefing.attempt),
    HIVE_MODEL: briefing.model ?? '',
  };
  const work = () => withPort((port) => workOn({ site, agent, briefing, line, env: { ...env, ...port } }));
  return (
    lowDisk(site.home, site.settings) ??
    withMemory(briefing.memoryMb, site.settings.min_free_memory_mb, line.signal, work)
  );
}
