import type { ChannelName } from '../../domain/agents/agent.js';
import type { Channel, ChannelMessage, Delivery } from './delivery.js';
import { feishu } from './feishu.js';
import { slack } from './slack.js';
import { webhook } from './webhook.js';

export type { Delivery };

const channels: Record<ChannelName, Channel> = { feishu, slack, webhook };

/** Makes one try, and never throws. Retrying is the caller's job. */
export async function sendToChannel(
  { channel, target }: { channel: ChannelName; target: string },
  message: ChannelMessage,
  env: NodeJS.ProcessEnv,
): Promise<Delivery> {
  try {
    return await channels[channel](target, message, env);
  } catch (error) {
    // Only the name, since the message of an unforeseen error might quote a secret.
    return { kind: 'refused', reason: `The message could not be prepared for ${channel} (${(error as Error).name}).` };
  }
}
