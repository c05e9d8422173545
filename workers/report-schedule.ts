import { ScheduleAlreadyRunning, ScheduleNotFoundError, type Client, type ScheduleOptions } from '@temporalio/client';
import { homeQueue } from '../domain/names.js';
import type { ProjectContext } from '../system/project.js';

const scheduleOf = (project: string) => `${project}/report`;

export async function deleteSchedule({ project }: ProjectContext, client: Client): Promise<void> {
  try {
    await client.schedule.getHandle(scheduleOf(project)).delete();
  } catch (error) {
    if (!(error instanceof ScheduleNotFoundError)) throw error;
  }
}

/** The Temporal Schedule that makes the report. Gives the function that pauses it or lets it tick. */
export function reportSchedule(
  { project, settings }: ProjectContext,
  client: Client,
): (ticking: boolean) => Promise<void> {
  const scheduleId = scheduleOf(project);
  const options = {
    spec: { intervals: [{ every: Math.max(1000, settings.report_interval) }] },
    action: {
      type: 'startWorkflow',
      workflowType: 'queenReport',
      workflowId: scheduleId,
      taskQueue: homeQueue(project),
      staticSummary: "The queen's report",
    },
    // The shortest window that Temporal allows: a night asleep is not made up for.
    policies: { overlap: 'SKIP', catchupWindow: '10s' },
  } satisfies Partial<ScheduleOptions>;
  let isTicking: boolean | undefined;

  return async (ticking) => {
    if (ticking === isTicking) return;
    const state = {
      paused: !ticking,
      note: ticking ? 'There is unfinished work.' : 'The project is stopped, or has nothing unfinished.',
    };
    try {
      await client.schedule.create({ scheduleId, ...options, state });
    } catch (error) {
      if (!(error instanceof ScheduleAlreadyRunning)) throw error;
      await client.schedule.getHandle(scheduleId).update(() => ({ ...options, state }));
    }
    isTicking = ticking;
  };
}
