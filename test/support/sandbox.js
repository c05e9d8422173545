import { once } from 'node:events';
import { createServer } from 'node:http';
import { testWith } from './git-project.js';
import { afterTest } from './project.js';

/** `test`, where hive's own sandbox can work. */
export const inSandbox =
  process.platform === 'linux' ? testWith('bwrap') : (name, run) => test.skip(`${name} (needs Linux)`, run);

/** An HTTP server on a loopback port or a socket, which counts its connections. */
export async function startServer(socket) {
  const server = createServer((request, response) => response.end(`served ${request.url}`));
  const seen = { connections: 0 };
  server.on('connection', () => seen.connections++);
  await once(socket ? server.listen(socket) : server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close().closeAllConnections());
  return Object.assign(seen, { port: server.address().port });
}
