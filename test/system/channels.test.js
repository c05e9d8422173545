import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { jest } from '@jest/globals';
import { sendToChannel } from '../../system/channels/channels.js';

const message = { text: 'Issue a1 needs you.', event: { id: 7, type: 'escalate' } };
const sent = { kind: 'sent' };
const refused = (text) => ({ kind: 'refused', reason: expect.stringContaining(text) });

const servers = [];
afterEach(() => {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
  jest.restoreAllMocks();
});

/** `answer` gives `[status, body, headers]`, or nothing to leave the request hanging. */
async function serve(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ path: request.url, authorization: request.headers.authorization, body: await json(request) });
    const [status, body = '', headers] = answer(requests.at(-1)) ?? [];
    if (status) response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  return { requests, origin, url: `${origin}/hooks/secret_path`, server };
}

describe.each(['slack', 'webhook'])('%s', (channel) => {
  const send = (target, env = {}) => sendToChannel({ channel, target }, message, env);

  test('the URL can come from a variable', async () => {
    const { url, requests } = await serve(() => [200, 'ok']);
    expect(await send('env:HOOK', { HOOK: `${url}\n` })).toEqual(sent);
    expect(requests.map(({ path }) => path)).toEqual(['/hooks/secret_path']);
  });

  test.each([
    ['env:HOOK', {}, 'HOOK'],
    ['env:HOOK', { HOOK: 'secret_path' }, 'HOOK'],
    ['file:///secret_path', {}, 'env:NAME'],
  ])('the target %s with %j is refused, and not quoted', async (target, env, hint) => {
    const delivery = await send(target, env);
    expect(delivery).toEqual(refused(hint));
    expect(delivery.reason).not.toContain('secret');
  });

  test.each([
    [429, { 'retry-after': '30' }, { kind: 'later', afterMs: 30_000 }],
    [503, { 'retry-after': 'soon' }, { kind: 'later' }],
    [404, {}, { kind: 'refused' }],
    [302, { location: '/login' }, { kind: 'refused' }],
  ])('%i with %j gives %j, without the URL', async (status, headers, expected) => {
    const { url, requests } = await serve(({ path }) => [status, path.split('/').at(-1), headers]);
    const delivery = await send(url);
    expect(delivery).toEqual({ ...expected, reason: expect.stringContaining(`${status}`) });
    expect(delivery.reason).not.toContain('secret');
    expect(requests).toHaveLength(1);
  });

  test('a server that is down is tried later', async () => {
    const { url, server } = await serve(() => {});
    await once(server.close(), 'close');
    expect(await send(url)).toEqual({ kind: 'later', reason: expect.stringMatching(/^[\w ]+\(ECONNREFUSED\)\.$/) });
  });

  test('a server that never answers is tried later', async () => {
    const timeout = AbortSignal.timeout.bind(AbortSignal);
    jest.spyOn(AbortSignal, 'timeout').mockImplementation((ms) => timeout(ms / 100));
    const { url } = await serve(() => {});
    expect(await send(url)).toEqual({ kind: 'later', reason: expect.stringContaining('no answer in 10 s') });
  });
});

describe('a plain webhook', () => {
  const send = (target, what = message) => sendToChannel({ channel: 'webhook', target }, what, {});

  test('gets the event as JSON, and a password in its URL as a login', async () => {
    const { url, requests } = await serve(() => [204]);
    expect(await send(`${url.replace('//', '//me:p%40ss@')}?key=1`)).toEqual(sent);
    const authorization = `Basic ${btoa('me:p@ss')}`;
    expect(requests).toEqual([{ path: '/hooks/secret_path?key=1', authorization, body: message.event }]);
  });

  test('may name the time to retry as a date', async () => {
    const { url } = await serve(() => [503, '', { 'retry-after': new Date(Date.now() + 600_000).toUTCString() }]);
    expect((await send(url)).afterMs / 60_000).toBeCloseTo(10, 0);
  });

  test('an event that is not JSON is refused, not thrown', async () => {
    const { url } = await serve(() => [200]);
    expect(await send(url, { text: '', event: { count: 1n } })).toEqual(refused('TypeError'));
  });
});

describe('Slack', () => {
  const send = (target, text = 'Hello') => sendToChannel({ channel: 'slack', target }, { ...message, text }, {});

  test('mentions stay text', async () => {
    const { url, requests } = await serve(() => [200, 'ok']);
    await send(url, '<!channel> & <@U1>');
    expect(requests[0].body).toMatchObject({ text: '&lt;!channel&gt; &amp; &lt;@U1&gt;', mrkdwn: false });
  });

  test('a long text is cut between characters', async () => {
    const { url, requests } = await serve(() => [200, 'ok']);
    await send(url, '🐝'.repeat(50_000));
    expect(requests[0].body.text).toBe(`${'🐝'.repeat(3999)}…`);
  });

  test.each([
    [410, 'channel_is_archived', 'channel_is_archived'],
    [200, '<html>Sign in</html>', 'not "ok"'],
  ])('%i %s is refused', async (status, body, reason) => {
    expect(await send((await serve(() => [status, body])).url)).toEqual(refused(reason));
  });
});

describe('Feishu', () => {
  let apps = 0;

  /** Gives out the tokens t1, t2 and so on. `onMessage` may answer in place of the usual success. */
  async function feishu({ expire = 7200, onMessage = () => {} } = {}) {
    const messages = [];
    let issued = 0;
    const { origin } = await serve((request) => {
      if (request.path !== '/open-apis/auth/v3/tenant_access_token/internal') {
        messages.push(request);
        return onMessage(request) ?? [200, { code: 0, msg: 'success' }];
      }
      const { app_secret } = request.body;
      if (app_secret !== 'the-secret') return [200, { code: 10014, msg: `app secret invalid: ${app_secret}` }];
      return [200, { code: 0, tenant_access_token: `t${++issued}`, expire }];
    });
    const app = { FEISHU_APP_ID: `cli_${++apps}`, FEISHU_APP_SECRET: 'the-secret', FEISHU_BASE_URL: `${origin}/` };
    return {
      messages,
      tokensUsed: () => messages.map(({ authorization }) => authorization.replace('Bearer ', '')),
      send: ({ target = 'user:ou_1', env, ...parts } = {}) =>
        sendToChannel({ channel: 'feishu', target }, { ...message, ...parts }, { ...app, ...env }),
    };
  }

  test('reaches a user and a chat with one token', async () => {
    const { send, messages, tokensUsed } = await feishu();
    expect([await send(), await send({ target: 'chat:oc_2' })]).toEqual([sent, sent]);
    expect(messages.map(({ path, body }) => [path, body.receive_id])).toEqual([
      ['/open-apis/im/v1/messages?receive_id_type=open_id', 'ou_1'],
      ['/open-apis/im/v1/messages?receive_id_type=chat_id', 'oc_2'],
    ]);
    expect(messages[0].body).toMatchObject({ msg_type: 'text', content: JSON.stringify({ text: message.text }) });
    expect(tokensUsed()).toEqual(['t1', 't1']);
  });

  test('a token near its end is not used again', async () => {
    const { send, tokensUsed } = await feishu({ expire: 60 });
    await send();
    await send();
    expect(tokensUsed()).toEqual(['t1', 't2']);
  });

  test.each([
    [/t1/, 'sent'],
    [/t/, 'later'],
  ])('a withdrawn token is renewed once: with %s rejected the message is %s', async (rejected, kind) => {
    const onMessage = ({ authorization }) => (rejected.test(authorization) ? [400, { code: 99991663 }] : undefined);
    const { send, tokensUsed } = await feishu({ onMessage });
    expect((await send()).kind).toBe(kind);
    expect(tokensUsed()).toEqual(['t1', 't2']);
  });

  test.each([
    [[429, { code: 99991400 }, { 'x-ogw-ratelimit-reset': '52' }], { kind: 'later', afterMs: 52_000 }],
    [[400, { code: 99991400 }, { 'x-ogw-ratelimit-reset': '3' }], { kind: 'later', afterMs: 3000 }],
    [[400, { code: 230020 }], { kind: 'later' }],
    [[400, { code: 230049 }], { kind: 'later' }],
    [[502, 'Bad gateway'], { kind: 'later' }],
    [[200, { code: 230002, msg: 'Bot t1 is not in the chat' }], refused('230002: Bot … is not in the chat')],
    [[200, '<html></html>'], { kind: 'refused' }],
  ])('the answer %j is not a delivery', async (answer, expected) => {
    expect(await (await feishu({ onMessage: () => answer })).send()).toMatchObject(expected);
  });

  test('a wrong secret is refused, and not quoted', async () => {
    const delivery = await (await feishu()).send({ env: { FEISHU_APP_SECRET: 'mistyped' } });
    expect(delivery).toEqual(refused('Check FEISHU_APP_ID'));
    expect(delivery.reason).not.toContain('mistyped');
  });

  test.each([
    [{ target: 'ou_1' }, 'user:OPEN_ID'],
    [{ env: { FEISHU_APP_ID: '' } }, 'FEISHU_APP_ID'],
    [{ env: { FEISHU_BASE_URL: 'lark' } }, 'FEISHU_BASE_URL'],
  ])('%j is refused with the fix', async (settings, fix) => {
    expect(await (await feishu()).send(settings)).toEqual(refused(fix));
  });

  test('mentions stay text', async () => {
    const { send, messages } = await feishu();
    const text = '<at user_id="all"></at> @_all a < b';
    await send({ text });
    const shown = JSON.parse(messages[0].body.content).text;
    expect(shown).not.toMatch(/<\/?at|@_all/);
    expect(shown.replaceAll('\u200b', '')).toBe(text);
  });

  test('a retry carries the same key, and another message another', async () => {
    const { send, messages } = await feishu();
    for (const id of [1, 1, 2]) await send({ event: { id } });
    const [first, retry, other] = messages.map(({ body }) => body.uuid);
    expect(retry).toBe(first);
    expect(other).not.toBe(first);
  });
});
