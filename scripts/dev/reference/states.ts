// Finds the moves of an issue by trying every kind of event on every state that can be reached.
import type { IssueState } from '../../../domain/issues/issue.js';
import { firstAttempt } from '../../../domain/issues/ladder.js';
import type { Command, IssueEvent, LandingResult, Policy, StageResult } from '../../../domain/issues/moves.js';
import { transition } from '../../../domain/issues/transition.js';
import type { PullRequest } from '../../../domain/pull-requests/pull-request.js';

export interface Edge {
  from: string;
  to: string;
  by: IssueEvent['by'];
  kind: string;
}

const [work, author, reason] = [{ commit: 'c', base: 'b' }, { agent: 'worker' }, ''];
const ladder = { retries: 1, switches: 0, anomalyFailures: 0, anomalyWindowMs: 0 };
const policies: Policy[] = [
  { ladder, hasCritic: false, queens: [] },
  { ladder: { ...ladder, retries: 0 }, hasCritic: true, queens: ['queen'], reviewAll: 'all is reviewed' },
  { ladder, hasCritic: false, queens: [], reviewAll: 'all is reviewed' },
];
const landings: LandingResult[] = [
  { kind: 'landed', commit: 'c' },
  { kind: 'sent_back', problem: { kind: 'red', reason } },
  { kind: 'needs_review', reason },
];
const results: StageResult[] = [
  ...([
    { kind: 'worked', author, work },
    { kind: 'worked', author },
    { kind: 'asked', author },
    { kind: 'handed_up', author },
  ] as const),
  ...(['answered', 'unanswered', 'critic_passed', 'gate_reached', 'not_mended'] as const).map((kind) => ({ kind })),
  ...([
    { kind: 'committed', work },
    { kind: 'revert_made', work },
    { kind: 'mended', work },
    { kind: 'failed', cause: 'agent', reason },
    { kind: 'halted', reason },
  ] as const),
  ...landings,
];
const commands: Command['kind'][] = [
  'tell',
  'resume',
  'approve',
  'reject',
  'retry',
  'switch-agent',
  'merge',
  'escalate',
  'cancel',
  'reopen',
];
const events: IssueEvent[] = [
  { by: 'hive', kind: 'claim', owner: 'workflow', admittedAt: 0 },
  ...policies.flatMap((policy) => results.map((result) => ({ by: 'workflow' as const, ...result, policy, words: '' }))),
  ...commands.map((kind) => ({ by: 'person' as const, kind, ...(kind === 'resume' && { text: 'notes' }) })),
];

const pullRequest = { id: 'issue', head: 'c', reviews: [] as number[], answered: 0 } as PullRequest;
const proposed: IssueEvent = { by: 'refinery', kind: 'proposed' };
const onForge: IssueEvent[] = [
  { by: 'workflow', kind: 'revise', policy: policies[0]!, words: '' },
  { by: 'forge', kind: 'merged', commit: 'c' },
  { by: 'forge', kind: 'closed', reason },
];

const nameOf = ({ stage, status }: IssueState) => stage ?? (status === 'open' ? 'ready' : status);

export function reachableMoves(): Edge[] {
  const filed = {
    id: 'issue',
    children: { ended: 0, unfinished: 0 },
    status: 'open',
    stage: null,
    owner: null,
    deadline: null,
    type: 'task',
    progress: firstAttempt(0),
  } as IssueState;
  const keyOf = (issue: IssueState) =>
    [nameOf(issue), issue.progress.failures.length > 0, ...Object.keys(issue.progress).sort()].join();
  const states = new Map([[keyOf(filed), filed]]);
  const edges = new Map<string, Edge>();
  for (const issue of states.values()) {
    // The forge can speak at any stage. The diagram shows it at the one where that is usual.
    const isOnForge = issue.stage === 'merge' && issue.pullRequest;
    for (const event of [...events, ...(isOnForge ? onForge : [proposed])]) {
      const move = transition(issue, event, 0);
      if ('refused' in move) continue;
      const next = { ...issue, ...move.changes, ...(event === proposed && { pullRequest }) };
      if (!states.has(keyOf(next))) states.set(keyOf(next), next);
      const edge = { from: nameOf(issue), to: nameOf(next), by: event.by, kind: event.kind };
      if (edge.from !== edge.to || next.progress.attempt > issue.progress.attempt)
        edges.set(JSON.stringify(edge), edge);
    }
  }
  return [...edges.values()];
}

/** For each group of edges, the values of what differs within it. */
function gather(edges: Edge[], groupOf: (edge: Edge) => string, valueOf: (edge: Edge) => string): [string, string][] {
  const groups = [...new Set(edges.map(groupOf))];
  return groups.map((group) => [
    group,
    edges
      .filter((edge) => groupOf(edge) === group)
      .map(valueOf)
      .join(', '),
  ]);
}

export function diagram(edges: Edge[]): string {
  const own = edges.filter(({ by }) => by !== 'person');
  const arrows = gather(
    own,
    ({ from, to }) => `${from} --> ${to}`,
    ({ kind }) => kind.replaceAll('_', ' '),
  );
  return [
    '```mermaid',
    'stateDiagram-v2',
    '  [*] --> ready',
    ...arrows.map((arrow) => `  ${arrow.join(': ')}`),
    '```',
  ].join('\n');
}

const TYPED_AS: Record<string, string> = {
  resume: 'resume ID --notes TEXT',
  approve: 'finalize ID',
  'switch-agent': 'override ID switch-agent',
  merge: 'override ID merge',
  escalate: 'override ID escalate',
};

export function commandRows(edges: Edge[]): string[][] {
  return commands.flatMap((command) => {
    const own = edges.filter(({ by, kind }) => by === 'person' && kind === command);
    return gather(
      own,
      ({ to }) => to,
      ({ from }) => from,
    ).map(([to, from]) => [`\`hive ${TYPED_AS[command] ?? `${command} ID`}\``, from, to]);
  });
}
