import { join } from 'node:path';
import threads from 'node:worker_threads';
import { Worker } from '@temporalio/worker';
import { packageRoot } from '../../../system/project.js';

const execArgv = ['--require', join(packageRoot, 'test', 'support', 'in-process', 'without-stack-traces.cjs')];

/**
 * Temporal's SDK reads the workflow bundle and starts a thread for each worker, which is most of what a start costs.
 * Here all workers use the first one's. These two methods are no public part of the SDK, whose version is pinned.
 */
export function shareWorkflowThread() {
  const { getOrCreateBundle, createWorkflowCreator } = Worker;
  let bundle, creator;
  threads.Worker = class extends threads.Worker {
    constructor(file) {
      super(file, { execArgv });
    }
  };
  Worker.getOrCreateBundle = (options, ...rest) =>
    options.workflowBundle && (bundle ??= getOrCreateBundle.call(Worker, options, ...rest));
  Worker.createWorkflowCreator = (...args) =>
    (creator ??= createWorkflowCreator.apply(Worker, args).then((made) => {
      for (const { workerThread } of made.workerThreadClients) workerThread.unref();
      return Object.assign(made, { destroy: async () => {} });
    }));
}
