// Inside a network namespace: offers a Unix socket as a port on loopback, and runs a command with that as Temporal.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

const [socket, program, ...args] = process.argv.slice(2);
execFileSync('ip', ['link', 'set', 'lo', 'up']);

const server = createServer((near) => {
  const far = connect(socket);
  near.on('error', () => {}).on('close', () => far.destroy());
  far.on('error', () => {}).on('close', () => near.destroy());
  near.pipe(far).pipe(near);
});
await once(server.listen(0, '127.0.0.1'), 'listening');

const env = { ...process.env, TEMPORAL_ADDRESS: `127.0.0.1:${server.address().port}` };
const child = spawn(program, args, { env, stdio: 'inherit' });
process.on('SIGTERM', () => child.kill('SIGTERM'));
const [code] = await once(child, 'exit');
process.exit(code ?? 1);
