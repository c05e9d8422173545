import { Context } from '@temporalio/activity';
import { TOO_SLOW } from '../domain/names.js';

const EVERY_MS = 500;

/** Keeps an activity alive in Temporal's eyes for as long as its work takes. */
export async function withHeartbeat<T>(work: (context: Context) => Promise<T>): Promise<T> {
  const context = Context.current();
  const timer = setInterval(() => context.heartbeat(), EVERY_MS);
  try {
    return await work(context);
  } finally {
    clearInterval(timer);
  }
}

/**
 * For a step that is short on one machine, and can be slow when it has to fetch or push. As a local activity it then
 * only answers that it is too slow for one, and its workflow runs it again as an ordinary activity.
 */
export function mayUseRemote<Args extends unknown[], T>(
  usesRemote: (...args: NoInfer<Args>) => boolean,
  work: (...args: Args) => Promise<T>,
) {
  return async (...args: Args): Promise<T | typeof TOO_SLOW> => {
    if (!Context.current().info.isLocal) return withHeartbeat(() => work(...args));
    return usesRemote(...args) ? TOO_SLOW : work(...args);
  };
}
