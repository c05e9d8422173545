import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { sendToChannel } from '../../system/channels/channels.js';
import { httpFetch, proxyFor } from '../../system/http.js';

test.each([
  ['https://example.test', '', true],
  ['https://example.test', '*', false],
  ['https://api.example.test', 'other.test, Example.test', false],
  ['https://api.example.test', '.example.test', false],
  ['https://api.example.test', '*.example.test', false],
  ['https://notexample.test', 'example.test', true],
  ['https://example.test', 'example.test:443', false],
  ['https://example.test:8443', 'example.test:443', true],
  ['https://192.0.2.7', '192.0.2.0/24', false],
  ['https://198.51.100.7', '192.0.2.0/24,nonsense/99', true],
  ['https://[2001:db8::1]', '2001:db8::1', false],
  ['https://localhost:3000', '', false],
  ['https://127.0.0.1:3000', '', false],
  ['http://example.test', '', false],
])('%s with NO_PROXY=%j goes through HTTPS_PROXY: %s', (url, NO_PROXY, proxied) => {
  expect(proxyFor(new URL(url), { HTTPS_PROXY: 'proxy:3128', NO_PROXY })).toBe(
    proxied ? 'http://proxy:3128' : undefined,
  );
});

test('a proxy that is no URL is named without its value', () => {
  const find = () => proxyFor(new URL('https://example.test'), { HTTPS_PROXY: 'http://me:secret@proxy:port' });
  expect(find).toThrow(/^HTTPS_PROXY is not a URL(?!.*secret)/);
});

describe('behind a proxy,', () => {
  const before = { ...process.env };
  const seen = [];
  const proxy = createServer(async (request, response) => {
    seen.push([request.method, request.url, request.headers['proxy-authorization'], await text(request)]);
    response.end('ok');
  }).on('connect', (request, socket) => {
    seen.push([request.method, request.url]);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });

  beforeAll(async () => {
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const url = `http://me:secret@127.0.0.1:${proxy.address().port}`;
    Object.assign(process.env, { http_proxy: url, https_proxy: url, no_proxy: 'other.test' });
  });
  afterAll(() => {
    process.env = before;
    proxy.close().closeAllConnections();
  });

  test("a webhook is forwarded, with the proxy's login", async () => {
    const hook = { channel: 'webhook', target: 'http://hooks.test/a?b' };
    expect(await sendToChannel(hook, { text: '', event: { id: 1 } }, {})).toEqual({ kind: 'sent' });
    expect(seen.splice(0)).toEqual([['POST', 'http://hooks.test/a?b', `Basic ${btoa('me:secret')}`, '{"id":1}']]);
  });

  test('an https request asks for a tunnel, and fails if it gets none', async () => {
    await expect(httpFetch('https://forge.test/api')).rejects.toThrow('fetch failed');
    expect(seen.splice(0)).toEqual([['CONNECT', 'forge.test:443']]);
  });
});
