import type { Command } from 'commander';
import { dismissFollowUp, fileFollowUp, listFollowUps } from '../../../client/issues/follow-ups.js';
import { several } from '../../../client/issues/several.js';
import { define, each } from '../command.js';
import { issueLine } from '../print/issues.js';
import { lines } from '../print/layout.js';
import { paint } from '../terminal.js';

export function followUpCommands(program: Command): void {
  const followUps = define(program, {
    usage: 'follow-ups',
    summary: 'The issues that agents have proposed, for you to file or dismiss',
    example: 'hive follow-ups',
    flags: { '--all': 'also those that were filed or dismissed' },
    run: listFollowUps,
    print(all) {
      const entries = all.map(({ id, title, description, issue, agent, state, filed }) =>
        lines(
          `${paint('bold', `${id} ${title}`)} ${paint('dim', `[${filed ? `filed as ${filed}` : state}; from ${agent} on ${issue}]`)}`,
          description !== '' && description.replace(/^/gm, '  '),
        ),
      );
      return entries.join('\n\n') || 'No follow-up waits.';
    },
  });
  define(followUps, {
    usage: 'file <id...>',
    summary: 'File a follow-up as an issue',
    example: 'hive follow-ups file f-7c2mq --priority low',
    flags: {
      '--title <text>': "in place of the agent's",
      '--description <text>': "in place of the agent's",
      '--priority <priority>': '0 to 4, or critical, high, medium or low',
      '--type <type>': 'task, bug, feature, chore or research',
      '--depends-on <id,…>': 'the issues that must end first',
    },
    run: several(fileFollowUp, { prefix: 'f' }),
    print: each(issueLine),
  });
  define(followUps, {
    usage: 'dismiss <id...>',
    summary: 'Take a follow-up off the list without filing it',
    example: 'hive follow-ups dismiss f-7c2mq',
    run: several(dismissFollowUp, { prefix: 'f' }),
    print: each(({ id, title }: { id: string; title: string }) => `Dismissed ${id}: ${title}`),
  });
}
