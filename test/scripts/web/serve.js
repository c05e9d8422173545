import { afterTest, until } from '../../support/project.js';

/** Runs `hive web` on the project until the test ends, or `stop` is called. */
export async function serve(shop, ...flags) {
  const server = shop.cli(['web', '--json', '--no-open', ...flags]);
  const stop = () => (server.kill(), server);
  afterTest(stop);
  let printed = '';
  server.stdout.on('data', (chunk) => (printed += chunk));
  await until(() => printed.endsWith('}\n') || server.exitCode !== null);
  if (!printed) throw new Error((await server).stderr);
  const { url } = JSON.parse(printed);
  const { port, origin, searchParams } = new URL(url);
  return { url, port, origin, token: searchParams.get('token'), stop };
}
