// A program that replays the histories on its standard input. It prints those that the shipped workflows no longer
// agree with, and why. Inside jest, Temporal's SDK takes several times as long to load and to replay.
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';

// A replay that fails would otherwise print its history.
Runtime.install({ logger: new DefaultLogger('ERROR', () => {}), telemetryOptions: { logging: { forward: {} } } });

const workflowBundle = { codePath: fileURLToPath(new URL('../../dist/workflows.js', import.meta.url)) };
const results = [];
for await (const { workflowId, error } of Worker.runReplayHistories({ workflowBundle }, await json(process.stdin)))
  results.push({ workflowId, error: error && `${error.name}: ${error.message}` });
console.log(JSON.stringify(results));
