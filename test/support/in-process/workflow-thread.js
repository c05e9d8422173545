import { Worker } from '@temporalio/worker';

/**
 * Temporal's SDK reads the workflow bundle and starts a thread for each worker, which is most of what a start costs.
 * Here all workers use the first one's. These two methods are no public part of the SDK, whose version is pinned.
 */
export function shareWorkflowThread() {
  const { getOrCreateBundle, createWorkflowCreator } = Worker;
  let bundle, creator;
  Worker.getOrCreateBundle = (options, ...rest) =>
    options.workflowBundle && (bundle ??= getOrCreateBundle.call(Worker, options, ...rest));
  Worker.createWorkflowCreator = (...args) =>
    (creator ??= createWorkflowCreator.apply(Worker, args).then((made) => {
      for (const { workerThread } of made.workerThreadClients) workerThread.unref();
      return Object.assign(made, { destroy: async () => {} });
    }));
}
