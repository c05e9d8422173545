// Serves bare repositories over HTTP. It is a thread of its own, so that it answers while a test waits for git.
import { spawn } from 'node:child_process';
import { buffer } from 'node:stream/consumers';
import { parentPort, workerData } from 'node:worker_threads';
import { PASSWORD } from '../people.js';
import { listen } from '../proxy.js';

const { url } = await listen(async (request, response) => {
  const { pathname, search } = new URL(request.url, 'http://localhost');
  const [user, password] = atob(request.headers.authorization?.slice('Basic '.length) ?? '').split(':');
  if (request.url.includes('git-receive-pack') && password !== PASSWORD)
    return response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
  const env = {
    PATH: '/usr/bin:/bin',
    GIT_PROJECT_ROOT: workerData,
    GIT_HTTP_EXPORT_ALL: '1',
    GIT_PROTOCOL: request.headers['git-protocol'],
    REMOTE_USER: user,
    REQUEST_METHOD: request.method,
    PATH_INFO: pathname,
    QUERY_STRING: search.slice(1),
    CONTENT_TYPE: request.headers['content-type'],
    HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
  };
  const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
  request.on('close', () => backend.stdin.end()).pipe(backend.stdin.on('error', () => {}));
  const output = await buffer(backend.stdout);
  const end = output.indexOf('\r\n\r\n');
  const lines = String(output.subarray(0, end)).split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
  response.writeHead(parseInt(Status), headers).end(output.subarray(end + 4));
});
// The server itself keeps no thread alive.
parentPort.on('message', () => {}).postMessage(url);
