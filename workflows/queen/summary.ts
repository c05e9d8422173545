import { CancellationScope } from '@temporalio/workflow';
import type { Subject } from '../../domain/names.js';
import { home } from '../activities.js';
import { askAgent } from '../agents/ask-agent.js';
import { Bell } from '../wake-signal.js';

/** The queen sums up an epic that has ended. */
export async function summary({ project, id }: Subject): Promise<void> {
  try {
    const outcome = await askAgent({ project, bell: new Bell() }, { task: { kind: 'summary', epic: id } });
    if (outcome.kind === 'answered') await home.keepSummary(id, outcome.agent!, outcome.evidence);
  } finally {
    await CancellationScope.nonCancellable(() => home.closeErrand('summary', id));
  }
}
