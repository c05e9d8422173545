import { CancellationScope } from '@temporalio/workflow';
import type { Subject } from '../../domain/names.js';
import { local } from '../activities.js';
import { askAgent } from '../agents/ask-agent.js';
import { WakeSignal } from '../wake-signal.js';

/** The queen sums up an epic that has ended. */
export async function summary({ project, id }: Subject): Promise<void> {
  try {
    const outcome = await askAgent({ project, wakeSignal: new WakeSignal() }, { task: { kind: 'summary', epic: id } });
    if (outcome.kind === 'answered') await local.keepSummary(id, outcome.agent!, outcome.evidence);
  } finally {
    await CancellationScope.nonCancellable(() => local.closeErrand('summary', id));
  }
}
