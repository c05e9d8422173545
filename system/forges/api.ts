// Requests and paging for all forges. Each request is tried once, and each failure becomes a ForgeError.
import { forgeNames } from '../../domain/landing/forge.js';
import { httpFetch } from '../http.js';
import type { Address } from './address.js';
import { ForgeError } from './forge.js';
import { parseJson, rateLimitEnd, readEnd, readWithin, reasonIn, whyUnreachable } from './replies.js';
import type { Token } from './token.js';
import type { Download } from './tracker.js';

const REQUEST_MS = 60_000;
const DOWNLOAD_MS = 300_000;
const CACHED_CHARACTERS = 16_000_000;

export interface Reply<T> {
  status: number;
  headers: Headers;
  /** Unset if the status is one of the refusals that the caller expected. Then `reason` has the forge's words. */
  data?: T;
  reason: string;
}

export interface Dialect {
  /** The API's address, and the repository's route below it. */
  root: string;
  repository: string;
  pageSize: Record<string, number>;
  headers?: Record<string, string>;
}

type Query = Record<string, string | number | undefined>;

export function withQuery(path: string, query: Query): string {
  const pairs = Object.entries(query).filter(([, value]) => value !== undefined);
  return `${path}?${pairs.map(([name, value]) => `${name}=${encodeURIComponent(value!)}`).join('&')}`;
}

/** A path that starts with a slash is below the API's root, a URL stands for itself, and any other is in the repository. */
export class Api {
  readonly name: string;
  /** For conditional requests, which GitHub does not count. The least recently used comes first. */
  private readonly cache = new Map<string, { headers: Headers; text: string }>();
  private cached = 0;
  private user?: string;

  constructor(
    readonly address: Address,
    private readonly token: Token,
    private readonly dialect: Dialect,
  ) {
    this.name = `${forgeNames[address.kind]} at ${address.site}`;
  }

  async login(): Promise<string> {
    if (this.user !== undefined) return this.user;
    const { login, username } = await this.get<{ login?: string; username: string }>('/user');
    return (this.user = login ?? username);
  }

  async send<T>(method: string, path: string, body?: object, refusals: number[] = []): Promise<Reply<T>> {
    const known = method === 'GET' ? this.cache.get(path) : undefined;
    const headers = {
      ...(body && { 'content-type': 'application/json' }),
      ...(known && { 'if-none-match': known.headers.get('etag')! }),
    };
    const init = { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(REQUEST_MS) };
    return this.request(path, init, async (response) => {
      let [text, status, headers] = [await response.text(), response.status, response.headers];
      if (known && status === 304) {
        [text, status, headers] = [known.text, 200, new Headers(known.headers)];
        headers.set('date', response.headers.get('date') ?? '');
      }
      if (status >= 300) return { status, headers, reason: this.checkRefusal(method, path, response, text, refusals) };
      const data = parseJson(text) as T;
      if (data === undefined && (text || method === 'GET'))
        throw new ForgeError(`${this.name} did not answer with JSON. Check the settings forge and forge_url.`, true);
      if (method === 'GET' && headers.has('etag')) this.remember(path, headers, text);
      return { status, headers, data, reason: '' };
    });
  }

  async get<T>(path: string): Promise<T> {
    return (await this.send<T>('GET', path)).data!;
  }

  /** For what a token may not read, or an edition may lack. */
  async optional<T>(path: string): Promise<T | undefined> {
    return (await this.send<T>('GET', path, undefined, [403, 404])).data;
  }

  /** Nothing if it is gone. A repository that the token cannot see answers 404 too, so that is ruled out. */
  async find<T>(path: string): Promise<T | undefined> {
    const { data } = await this.send<T>('GET', path, undefined, [404, 410]);
    if (data === undefined) await this.get('');
    return data;
  }

  /** `key` names the list in a reply that is an object. With `toEmpty`, only an empty page counts as the end. */
  async *pages<T>(path: string, query: Query = {}, { key = '', refusals = [] as number[], toEmpty = false } = {}) {
    for (let page = 1, count = 0; ; page++) {
      // The forge's own links are not followed, since they may name another address than the one that works here.
      const url = withQuery(path, { ...this.dialect.pageSize, ...query, page });
      const { data, headers, status } = await this.send<T[] & Record<string, T[]>>('GET', url, undefined, refusals);
      const items = (key ? data?.[key] : data) ?? [];
      yield { items, headers, status };
      count += items.length;
      const hasNext = headers.get('link')?.includes('rel="next"') || count < Number(headers.get('x-total-count'));
      // A full page stays the same when another comes after it, so its remembered headers may be out of date.
      const isFull = items.length === (query.per_page ?? this.dialect.pageSize.per_page);
      if (items.length === 0 || !(hasNext || isFull || toEmpty)) return;
    }
  }

  async list<T>(...parts: Parameters<Api['pages']>): Promise<T[]> {
    const all = [];
    for await (const { items } of this.pages<T>(...parts)) all.push(...items);
    return all;
  }

  /** The end of a text of any size. Empty if it is gone, or the token may not read it. */
  async endOf(path: string, characters: number): Promise<string> {
    return (await this.stream(path, (response) => readEnd(response, characters))) ?? '';
  }

  async download(url: string, bytes: number): Promise<Download> {
    // The token goes with it.
    if (!URL.canParse(url) || !new URL(url).href.startsWith(`${this.address.site}/`)) return { kind: 'missing' };
    const download = await this.stream(url, async (response): Promise<Download> => {
      const content = await readWithin(response, bytes);
      return content ? { kind: 'file', content } : { kind: 'too_large' };
    });
    return download ?? { kind: 'missing' };
  }

  urlOf(path: string): string {
    if (/^https?:/.test(path)) return path;
    return this.dialect.root + (path.startsWith('/') ? path : `${this.dialect.repository}${path && '/'}${path}`);
  }

  private stream<T>(path: string, read: (response: Response) => Promise<T>): Promise<T | undefined> {
    return this.request(path, { method: 'GET', signal: AbortSignal.timeout(DOWNLOAD_MS) }, async (response) => {
      const isSignInPage = response.redirected && response.headers.get('content-type')?.startsWith('text/html');
      if (response.ok && !isSignInPage) return read(response);
      const text = await response.text();
      if (!response.ok) this.checkRefusal('GET', path, response, text, [403, 404, 410]);
      return undefined;
    });
  }

  private async request<T>(path: string, init: RequestInit, read: (response: Response) => Promise<T>): Promise<T> {
    // fetch drops this header when it is redirected to another host, which it would not do with GitLab's own.
    const authorization = `Bearer ${this.token.value}`;
    const headers = {
      authorization,
      'user-agent': 'durable-hive',
      ...this.dialect.headers,
      ...(init.headers as object),
    };
    // A redirect can turn a write into a GET, which would pass for success.
    const redirect = init.method === 'GET' ? 'follow' : 'manual';
    try {
      return await read(await httpFetch(this.urlOf(path), { ...init, headers, redirect }));
    } catch (error) {
      if (error instanceof ForgeError) throw error;
      throw new ForgeError(`${this.name} cannot be reached (${whyUnreachable(error)}).`, false);
    }
  }

  /** Gives the forge's reason if the caller expects this refusal, and throws otherwise. */
  private checkRefusal(method: string, path: string, response: Response, text: string, refusals: number[]): string {
    const { status } = response;
    const { source, fix, value } = this.token;
    const reason = reasonIn(text.replaceAll(value, '***'));
    const until = rateLimitEnd(response, reason);
    if (until) throw new ForgeError(`${this.name} has reached its rate limit for this token.`, false, until);
    if (refusals.includes(status)) return reason || `It answered ${status}`;

    const answer = `${status}${reason && `: ${reason}`}`;
    const route = `${method} ${new URL(this.urlOf(path)).pathname}`;
    const { repository } = this.address;
    if (status >= 500) throw new ForgeError(`${this.name} is failing (${answer}).`, false);
    if (status === 401) throw new ForgeError(`${this.name} does not accept the token ${source}. ${fix}`, true);
    const advice =
      status < 400
        ? " The repository has moved: correct the remote's URL, or forge_url."
        : status === 403
          ? ` The token ${source} or its user lacks that right. ${fix}`
          : status === 404
            ? ` Check the remote's URL and forge_url, and that the token ${source} may see ${repository}.`
            : '';
    throw new ForgeError(`${this.name} refused ${route} (${answer}).${advice}`, status !== 408 && status !== 409);
  }

  private remember(path: string, headers: Headers, text: string): void {
    this.cached += text.length - (this.cache.get(path)?.text.length ?? 0);
    this.cache.delete(path);
    this.cache.set(path, { headers, text });
    for (const [oldest, entry] of this.cache) {
      if (this.cached <= CACHED_CHARACTERS) return;
      this.cache.delete(oldest);
      this.cached -= entry.text.length;
    }
  }
}
