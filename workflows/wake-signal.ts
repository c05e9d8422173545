import {
  allHandlersFinished,
  condition,
  continueAsNew,
  defineSignal,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { WAKE, type Subject } from '../domain/names.js';

/** A restarted worker must replay a whole history within one workflow task's time. */
const LONGEST_HISTORY = 1000;

/** The ledger sends it when something that a workflow waits for may have changed. */
export class WakeSignal {
  received = 0;

  constructor(signal = WAKE) {
    setHandler(defineSignal(signal), () => this.wake());
  }

  wake(): void {
    this.received += 1;
  }

  /** Call it before reading the ledger. The function it gives waits for a signal from now on, or until a time. */
  listen(): (until?: number, summary?: string) => Promise<void> {
    const heard = this.received;
    return async (until, summary) => {
      const isWoken = () => this.received > heard;
      if (until === undefined) await condition(isWoken);
      else await condition(isWoken, Math.max(1, until - Date.now()), { summary });
    };
  }
}

export function isHistoryLong(): boolean {
  const { historyLength, continueAsNewSuggested } = workflowInfo();
  return historyLength >= LONGEST_HISTORY || continueAsNewSuggested;
}

/** All state is in the ledger, so a long-lived workflow carries nothing over but its input. */
export async function continueIfLong(input: Subject): Promise<void> {
  if (!isHistoryLong()) return;
  await condition(allHandlersFinished);
  await continueAsNew(input);
}
