// The HTTP side of a stand-in: routes, paging, conditional requests and the forge's clock.
import { createHash } from 'node:crypto';
import { text as readText } from 'node:stream/consumers';
import { listen } from '../proxy.js';
import { State } from './state.js';

/** What a route gives for anything but 200 with JSON. A string or Buffer is sent as it is. */
export class Answer {
  constructor(status, body, headers) {
    Object.assign(this, { status, body, headers });
  }
}

export const refuse = (status, message, more) => new Answer(status, { message, ...more });

/** Ends the request with 404 if there is no such thing. */
export function must(thing) {
  if (!thing) throw refuse(404, 'Not Found');
  return thing;
}

/** One page of `items`, each as `show` gives it, in what `wrap` makes of the list. */
export function page({ url, query }, items, show = (item) => item, wrap = (list) => list) {
  const [size, number] = [Math.min(Number(query.per_page ?? 20), 100), Number(query.page ?? 1)];
  const next = new URL(url);
  next.searchParams.set('page', number + 1);
  const body = wrap(items.slice((number - 1) * size, number * size).map(show));
  return new Answer(200, body, number * size < items.length ? { link: `<${next}>; rel="next"` } : {});
}

function match(routes, method, path) {
  for (const [route, handle] of Object.entries(routes)) {
    const found = new RegExp(`^${route.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`).exec(`${method} ${path}`);
    const params = Object.entries(found?.groups ?? {}).map(([name, value]) => [name, decodeURIComponent(value)]);
    if (found) return { route, handle, params: Object.fromEntries(params) };
  }
  throw refuse(404, 'Not Found');
}

/** `define` gives the `routes`, and `admit` and `complete`, which see each request and each answer. */
export async function startStandIn(rules, define) {
  const state = new State(rules);
  await state.start();
  const { routes, admit, complete = (_, answer) => answer, headers: always, ...links } = define(state);
  /** Faults of the stand-in, and requests that the real forge's description does not allow. */
  const violations = [];

  async function answer(request) {
    const url = new URL(request.url, `http://${request.headers.host}`);
    const content = await readText(request);
    const { route, handle, params } = match(routes, request.method, url.pathname);
    const call = {
      route,
      url,
      ...params,
      query: Object.fromEntries(url.searchParams),
      body: content ? JSON.parse(content) : undefined,
    };
    admit(call, request.headers.authorization === `Bearer ${state.token}`);
    await state.sync();
    const result = await handle(call);
    return complete(call, result instanceof Answer ? result : new Answer(200, result));
  }

  const server = await listen(async (request, response) => {
    const { status, body, headers } = await answer(request).catch((error) => {
      if (error instanceof Answer) return error;
      violations.push(`${request.method} ${request.url}: ${error.message}`);
      return refuse(400, error.message);
    });
    const all = { ...always, ...headers, date: new Date(state.now()).toUTCString() };
    if (typeof body === 'string' || Buffer.isBuffer(body)) return response.writeHead(status, all).end(body);
    const json = JSON.stringify(body) ?? '';
    const etag = `W/"${createHash('sha1').update(json).digest('hex')}"`;
    if (status === 200 && request.headers['if-none-match'] === etag) return response.writeHead(304, all).end();
    response.writeHead(status, { ...all, etag, 'content-type': 'application/json' }).end(json);
  });

  const { path, token, gitSite, clone } = state;
  function stop() {
    server.stop();
    void state.worker.terminate();
  }
  const forge = { ...state.actions(links), site: server.url, gitSite, path, token, clone, state, violations, stop };
  /** Links name the address at which hive reaches the forge. */
  return Object.assign(forge, { reachedAt: (site) => (state.site = site) });
}
