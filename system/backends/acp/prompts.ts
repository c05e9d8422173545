import type { PromptResponse } from '@agentclientprotocol/sdk';

/**
 * The protocol has no steering, so a message is a second prompt. It waits for the end of the turn, unless the agent is
 * known to join it to the running one: Gemini CLI would abort that, with the command that it is running.
 */
export class Prompts {
  private readonly sent: { text: string; reply?: Promise<PromptResponse | undefined> }[] = [];

  constructor(
    private readonly send: (text: string) => Promise<PromptResponse>,
    private readonly turnEnded: (reply: PromptResponse) => void,
    private readonly joins: boolean,
  ) {}

  steer(text: string): void {
    this.sent.push({ text, reply: this.joins ? this.send(text).catch(() => undefined) : undefined });
  }

  /** Gives the last reply, once this prompt and every message after it have been answered. */
  async ask(text: string): Promise<PromptResponse> {
    let reply = await this.send(text);
    this.turnEnded(reply);
    for (let message; (message = this.sent.shift());) {
      const next = (await message.reply) ?? (await this.send(message.text));
      // Prompts that shared a turn get the same reply, with the same usage.
      if (!this.joins || JSON.stringify(next) !== JSON.stringify(reply)) this.turnEnded(next);
      reply = next;
    }
    return reply;
  }
}
