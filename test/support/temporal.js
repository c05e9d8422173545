import { afterTest, until } from './project.js';

const { Client, Connection } = await globalThis.importOnce('@temporalio/client');

/** A client of the server that the project uses, to do what a person does in the Temporal UI. */
export async function temporalOf(project) {
  const address = project.env.TEMPORAL_ADDRESS ?? (await project.call('status')).temporal.address;
  const connection = await Connection.connect({ address });
  afterTest(() => connection.close());
  return new Client({ connection });
}

/** The handle of one of the project's workflows, such as `dispatch` or `issue/ID`. */
export async function workflowOf(project, name) {
  const [client, status] = await Promise.all([temporalOf(project), project.call('status')]);
  return client.workflow.getHandle(`${status.project}/${name}`);
}

/** As in workflows/wake-signal.ts. */
export const LONGEST_HISTORY = 1000;

/** Fills a workflow's history with signals until it has continued as new. Gives the id of the run that it left. */
export async function signalUntilContinued(workflow) {
  const { runId } = await workflow.describe();
  await until(async () => {
    const now = await workflow.describe();
    // Temporal does not let a run end while signals keep coming in.
    if (now.runId === runId && now.historyLength <= LONGEST_HISTORY)
      await Promise.all(Array.from({ length: 200 }, () => workflow.signal('wake')));
    return now.runId !== runId;
  });
  return runId;
}
