// Stands between hive and a forge, to count requests and to inject faults.
import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { buffer } from 'node:stream/consumers';

/** Gives the server's URL, and a function that stops it. */
export async function listen(handle) {
  const server = createServer(handle).listen(0, '127.0.0.1').unref();
  // The tests' process may be busy for seconds, and must not then close a connection that is being used again.
  server.keepAliveTimeout = 0;
  await once(server, 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, stop: () => server.close().closeAllConnections() };
}

export class Proxy {
  /** Each is `{ method, path, body, isWrite, status }`. git's own requests are left out. */
  requests = [];
  /** While true, every connection is cut. */
  down = false;
  /** Awaited with the request before a write is passed on. If it gives `'drop'`, the forge never gets that write. */
  beforeWrite;
  /** Awaited when a write has taken effect, before hive hears of it. If it gives a status, hive gets that instead. */
  afterWrite;
  #limitedUntil = 0;

  /** `targetOf` gives the origin that serves a path. */
  static async start(targetOf) {
    const proxy = new Proxy();
    const handle = (request, response) => proxy.#handle(targetOf(request.url), request, response);
    return Object.assign(
      proxy,
      await listen((request, response) => handle(request, response).catch(() => response.destroy())),
    );
  }

  get writes() {
    return this.requests.filter(({ isWrite }) => isWrite);
  }

  /** Answers 429 for that long. 0 ends it. */
  rateLimit(seconds) {
    this.#limitedUntil = Date.now() + seconds * 1000;
  }

  /** The next write whose path matches takes effect, and is answered with 500. */
  failAfterWrite(pattern = /./) {
    this.afterWrite = ({ path }) => {
      if (!pattern.test(path)) return undefined;
      this.afterWrite = undefined;
      return 500;
    };
  }

  /** The requests made during `work`. */
  async during(work) {
    const start = this.requests.length;
    await work();
    return this.requests.slice(start);
  }

  async #handle(target, request, response) {
    const { method, url: path, headers } = request;
    const content = await buffer(request);
    const isGit = path.includes('.git/');
    const body = !isGit && content.length > 0 ? JSON.parse(content) : undefined;
    const entry = { method, path, body, isWrite: !isGit && method !== 'GET' && !body?.query?.startsWith('query') };
    if (!isGit) this.requests.push(entry);
    const refuse = (status, message, more) => {
      entry.status = status;
      response.writeHead(status, { 'content-type': 'application/json', ...more }).end(JSON.stringify({ message }));
    };

    if (this.down) return response.destroy();
    const wait = Math.ceil((this.#limitedUntil - Date.now()) / 1000);
    if (wait > 0 && !isGit) return refuse(429, 'Too many requests', { 'retry-after': wait });
    if (entry.isWrite && (await this.beforeWrite?.(entry)) === 'drop') return response.destroy();

    const [answer] = await once(forward(target + path, { method, headers, agent: false }).end(content), 'response');
    entry.status = answer.statusCode;
    const instead = entry.isWrite && (await this.afterWrite?.(entry));
    if (typeof instead !== 'number') return pipeline(answer, response.writeHead(answer.statusCode, answer.headers));
    answer.resume();
    refuse(instead, 'Something went wrong');
  }
}
