import { client, type AnyMessage } from '@agentclientprotocol/sdk';
import type { Turn } from '../backend.js';
import { startProgram } from '../program.js';
import type { Observer } from './observer.js';

/** Starts the program and joins it to the SDK. Hive offers no files or terminals, so the agent uses its own. */
export function connect(turn: Turn, observer: Observer) {
  // The SDK's own line reader would drop what a wrapper script prints, which belongs in the log.
  const incoming = new TransformStream<AnyMessage, AnyMessage>();
  const writer = incoming.writable.getWriter();
  const program = startProgram(turn, {
    name: 'The ACP agent',
    fix: 'Install it, or check agent_command.',
    // Gemini CLI starts no MCP server in a folder that it does not trust, and every worktree is new to it.
    defaults: { GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    // A write fails only once the connection is closed, and then nobody listens.
    onMessage: (message) => void writer.write(message as AnyMessage).catch(() => {}),
  });
  const connection = client({ name: 'durable-hive' })
    .onNotification('session/update', ({ params }) => observer.see(params.update))
    .onRequest('session/request_permission', ({ params }) => observer.decide(params))
    .connect({ readable: incoming.readable, writable: new WritableStream({ write: (sent) => program.send(sent) }) });
  return { program, connection };
}

export type AcpAgent = ReturnType<typeof connect>['connection']['agent'];
