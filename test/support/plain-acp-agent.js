// An ACP agent that takes the protocol's other choices than opencode: it can only load a session, which replays its
// history, it has the older choice of model, and a second prompt aborts the first. A turn lasts until the file
// `released` is there. It answers with its model and the prompts that it has seen through.
import { existsSync } from 'node:fs';
import { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { agent, ndJsonStream, PROTOCOL_VERSION, RequestError } from '@agentclientprotocol/sdk';

const accepted = [];
let latest;

function say(client, sessionId, text) {
  const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } };
  return client.notify('session/update', { sessionId, update });
}

agent({ name: 'plain' })
  .onRequest('initialize', () => ({ protocolVersion: PROTOCOL_VERSION, agentCapabilities: { loadSession: true } }))
  .onRequest('session/new', () => {
    throw RequestError.authRequired();
  })
  .onRequest('session/load', async ({ params, client }) => {
    await say(client, params.sessionId, 'Old history.');
    return { models: { availableModels: [], currentModelId: 'auto' } };
  })
  .onRequest(
    'session/set_model',
    (params) => params,
    ({ params }) => {
      accepted.push(`${params.modelId}:`);
      return {};
    },
  )
  .onRequest('session/prompt', async ({ params, client }) => {
    latest = params;
    do await sleep(50);
    while (!existsSync('released'));
    if (latest !== params) return { stopReason: 'cancelled' };
    accepted.push(params.prompt[0].text);
    await say(client, params.sessionId, accepted.splice(0).join(' '));
    return { stopReason: 'end_turn' };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
