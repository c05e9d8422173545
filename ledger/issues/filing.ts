import type { Role } from '../../domain/agents/agent.js';
import { everyone, findAgent, type Team } from '../../domain/agents/team.js';
import { InputError } from '../../domain/errors.js';
import { hasEnded, type Issue } from '../../domain/issues/issue.js';
import { firstAttempt } from '../../domain/issues/ladder.js';
import { EDITED, workflowId } from '../../domain/names.js';
import { candidatesWorthRunning, checkPlan, planGraph, type PlannedIssue } from '../../domain/queen/plan.js';
import { record } from '../events.js';
import { newId } from '../ids.js';
import type { Ledger } from '../ledger.js';
import { post, wake } from '../outbox.js';
import { link, refuseCycles } from './dependencies.js';
import { finalizeEpicIfDone } from './endings.js';
import { changeIssue, findIssue, getIssue, overrule } from './issues.js';

export function agentId(team: Team, id: string): string {
  const agent = findAgent(team, id);
  if (agent) return agent.id;
  const known = everyone(team).map(({ id }) => id);
  throw new InputError(`There is no agent "${id}". The team has ${known.join(', ')}; add others in .hive/team.yaml.`);
}

function requireOpenEpic(ledger: Ledger, id: string): void {
  const { type, status } = getIssue(ledger, id);
  if (type !== 'epic') throw new InputError(`The parent ${id} is a ${type}. A parent must have \`--type epic\`.`);
  if (hasEnded(status)) throw new InputError(`The epic ${id} is ${status}, and takes no more issues. File a new epic.`);
}

/** Files all of the issues or none, and gives their ids in the same order. */
export function fileIssues(ledger: Ledger, team: Team, planned: PlannedIssue[], role: Role = 'worker'): string[] {
  return ledger.transaction(() => {
    checkPlan(planned, (id) => findIssue(ledger, id) !== undefined);
    const nodes = planGraph(planned);
    const fresh = new Set<string>();
    const taken = (id: string) => fresh.has(id) || ledger.count('SELECT 1 FROM issues WHERE id = :id', { id }) > 0;
    while (fresh.size < nodes.length) fresh.add(newId('h', taken));
    const ids = new Map([...fresh].map((id, index) => [nodes[index]!.id, id]));
    const resolve = (name: string) => ids.get(name) ?? name;

    const now = Date.now();
    for (const node of nodes) {
      const id = resolve(node.id);
      ledger.insert('issues', {
        id,
        role,
        title: node.title,
        description: node.description ?? '',
        priority: node.priority ?? 2,
        type: node.type ?? 'task',
        parent: node.parent && resolve(node.parent),
        tags: node.tags ?? [],
        domain: node.domain ?? [],
        agent: node.agent && agentId(team, node.agent),
        model: node.model,
        deadline: node.deadline,
        complexity: node.complexity,
        candidates: node.candidates === 'auto' ? candidatesWorthRunning(node.complexity) : (node.candidates ?? 1),
        progress: firstAttempt(now),
        created_at: now,
        updated_at: now,
      });
      for (const blocker of node.depends_on) link(ledger, id, resolve(blocker));
      record(ledger, 'created', { title: node.title }, { issue: id });
    }

    const parents = new Set(nodes.flatMap(({ parent }) => (parent ? [parent] : [])));
    for (const parent of parents) requireOpenEpic(ledger, resolve(parent));
    // Nothing older can wait for a new issue, except the epic that it joins.
    const joinsOlderEpic = [...parents].some((parent) => !ids.has(parent));
    if (joinsOlderEpic && nodes.some(({ depends_on }) => depends_on.length > 0)) refuseCycles(ledger);
    wake(ledger, 'dispatch');
    return [...fresh];
  });
}

export type Edit = Partial<
  Pick<
    Issue,
    'title' | 'description' | 'priority' | 'type' | 'parent' | 'tags' | 'domain' | 'agent' | 'model' | 'deadline'
  >
>;

export function editIssue(ledger: Ledger, team: Team, id: string, edit: Edit): void {
  ledger.transaction(() => {
    const issue = getIssue(ledger, id);
    const changes: Edit = Object.fromEntries(Object.entries(edit).filter(([, value]) => value !== undefined));
    const fields = Object.keys(changes);
    if (fields.length === 0) throw new InputError('Nothing to change. `hive update --help` lists the fields.');
    if (changes.type && (changes.type === 'epic') !== (issue.type === 'epic')) {
      throw new InputError(
        `${issue.id} cannot change from ${issue.type} to ${changes.type}. File a new issue instead.`,
      );
    }
    if (changes.agent) changes.agent = agentId(team, changes.agent);
    if (changes.parent) requireOpenEpic(ledger, (changes.parent = getIssue(ledger, changes.parent).id));

    // The workflow holds a timer for the deadline. Everything else is read afresh for each run.
    if ('deadline' in changes && issue.owner) overrule(ledger, issue, changes);
    else changeIssue(ledger, issue, changes);
    if (issue.owner) post(ledger, workflowId(ledger.project, 'issue', issue.id), EDITED);
    record(ledger, 'updated', { fields }, { issue: issue.id });
    if ('parent' in changes) {
      refuseCycles(ledger);
      finalizeEpicIfDone(ledger, issue.parent);
    }
    wake(ledger, 'dispatch');
  });
}
