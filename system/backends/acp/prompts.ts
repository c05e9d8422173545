import type { PromptResponse } from '@agentclientprotocol/sdk';

/**
 * The protocol has no steering, so a message is a second prompt. An agent may join it to the running turn, queue it,
 * or refuse it, and then it is sent again after the turn.
 */
export class Prompts {
  private readonly sent: { text: string; reply: Promise<PromptResponse | undefined> }[] = [];

  constructor(
    private readonly send: (text: string) => Promise<PromptResponse>,
    private readonly turnEnded: (reply: PromptResponse) => void,
  ) {}

  steer(text: string): void {
    this.sent.push({ text, reply: this.send(text).catch(() => undefined) });
  }

  /** Gives the last reply, once this prompt and every message after it have been answered. */
  async ask(text: string): Promise<PromptResponse> {
    let reply = await this.send(text);
    this.turnEnded(reply);
    for (let message; (message = this.sent.shift());) {
      const next = (await message.reply) ?? (await this.send(message.text));
      // Prompts that shared a turn get the same reply, with the same usage.
      if (JSON.stringify(next) !== JSON.stringify(reply)) this.turnEnded(next);
      reply = next;
    }
    return reply;
  }
}
