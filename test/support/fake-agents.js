// Agents as functions, behind `ExecuteRun` (activities/agents/index.ts).
//
// An agent gets its briefing (`prompt`, `attempt`, `agent`, `issue`, `task` and so on), the `files` of its worktree to
// change, `raise(flag)`, `waitFor(flag)` and `spend(usage)`. It returns what a program would write to its result file,
// or nothing for plain success, or a whole `Conclusion`, which is known by its `kind`.
import { inProcess, until } from './project.js';

export const says = (result) => () => result;
export const failure = (summary = 'It did not work.') => ({ status: 'failure', summary });
export const fails = (summary) => says(failure(summary));
export const writes =
  (changes) =>
  ({ files }) =>
    void Object.assign(files, changes);
export const writesOwnFile = ({ files, issue }) => void (files[`${issue}.txt`] = `${issue}\n`);
export const raises =
  (flag) =>
  ({ raise }) =>
    raise(flag);
export const waitsFor =
  (flag) =>
  ({ waitFor }) =>
    waitFor(flag);

/** Does one after the other, until one gives a result. */
export const steps =
  (...agents) =>
  async (run) => {
    for (const agent of agents) {
      const result = await agent(run);
      if (result) return result;
    }
  };

const IMPLIED = { work: { status: 'success' }, mend: { status: 'merged' } };

/** What hive's own checks make of a result. */
async function conclude(repository, { task, workspace }, reporter, { summary = '', ...said }) {
  if (said.status === 'failure') return { kind: 'failed', cause: 'agent', reason: summary };
  const answered = { kind: 'answered', report: { result: inProcess.resultSchemas[task].parse(said), summary } };
  await reporter.checkIn({ report: answered.report });
  if (workspace.kind !== 'issue' || !['success', 'merged'].includes(said.status)) return answered;
  const committed = repository.commitWorktree(workspace.name, workspace.label);
  if (committed.kind === 'failed') return workspace.needsDiff ? committed : answered;
  const detail = workspace.test && repository.whyRed(repository.files(committed.work.commit));
  if (detail) return { kind: 'failed', cause: 'check', reason: 'test_command failed.', detail };
  return { ...answered, work: committed.work };
}

/** Gives the `execute` of a FakeProject. */
export const fakeAgents = (project) => async (_context, briefing, reporter) => {
  const { signal } = reporter;
  const run = { ...briefing, isRunning: true };
  project.started.push(run);
  const { workspace, task } = briefing;
  const files = workspace.kind === 'issue' ? project.repository.openWorktree(workspace) : {};
  const raise = (flag) => project.raise(flag);
  const waitFor = (flag) => until(() => signal.aborted || project.isRaised(flag)).then(() => signal.throwIfAborted());
  const spend = (usage) => (reporter.spend(usage), reporter.checkIn({}));
  try {
    const said =
      (await project.agentFor(briefing)({ ...briefing, files, raise, waitFor, spend })) ?? IMPLIED[task] ?? {};
    return said.kind ? said : await conclude(project.repository, briefing, reporter, said);
  } finally {
    run.isRunning = false;
  }
};
