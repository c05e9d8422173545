// What the workflow `dispatch` asks of the ledger and of Temporal.
import { WorkflowExecutionAlreadyStartedError, type Client } from '@temporalio/client';
import type { Issue } from '../../domain/issues/issue.js';
import { startAtHome, workflowId } from '../../domain/names.js';
import { shorten } from '../../domain/text.js';
import { totalSlots } from '../../ledger/agents/hosts.js';
import { retryHeldWork } from '../../ledger/holds.js';
import { escalateOverdue } from '../../ledger/issues/deadlines.js';
import type { Ledger } from '../../ledger/ledger.js';
import { getProject, setPaused } from '../../ledger/projects.js';
import type { ProjectContext } from '../../system/project.js';
import { admit } from './admission.js';

export interface Admitted {
  issues: Pick<Issue, 'id' | 'title'>[];
  /** When to look again unbidden: at a deadline, or the end of a cool-down. */
  until?: number;
  paused: boolean;
}

export function dispatchActivities(context: ProjectContext, ledger: Ledger, client: Client) {
  const { project, settings } = context;

  async function start({ id, title }: Admitted['issues'][number], admittedAt: number): Promise<void> {
    try {
      await client.workflow.start('issue', {
        workflowId: workflowId(project, 'issue', id),
        ...startAtHome(project, 'issue'),
        // The title is for people: the first page that the Temporal UI shows of a workflow has its input.
        args: [{ title, project, id, admittedAt }],
        staticSummary: title,
        requestEagerStart: true,
      });
    } catch (error) {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    }
  }

  return {
    admitIssues(): Admitted {
      const nextDeadline = escalateOverdue(ledger);
      const { start, waits } = admit(ledger, context, totalSlots(ledger, settings.max_agents));
      const times = [nextDeadline, ...[...waits.values()].map(({ until }) => until)].filter((time) => time != null);
      const issues = start.map(({ id, title }) => ({ id, title: shorten(title) }));
      return { issues, until: times.length > 0 ? Math.min(...times) : undefined, paused: getProject(ledger).paused };
    },

    setPaused(paused: boolean): void {
      setPaused(ledger, paused);
      if (!paused) retryHeldWork(ledger);
    },

    /** As child workflows, each would wake `dispatch` twice more, for news that it has no use for. */
    async startIssues(issues: Admitted['issues'], admittedAt: number): Promise<void> {
      await Promise.all(issues.map((issue) => start(issue, admittedAt)));
    },
  };
}
