import type { Command } from 'commander';
import { HiveError, messageOf } from '../../../domain/errors.js';
import { define } from '../command.js';
import { interruption, say } from '../terminal.js';

export function hostCommands(program: Command): void {
  define(program, {
    usage: 'worker',
    summary: "In a clone on another machine: take agent runs for the repository's hive, until Ctrl-C",
    example: 'HIVE_TEMPORAL_EXTERNAL=true TEMPORAL_ADDRESS=temporal.internal:7233 hive worker',
    flags: {
      '--home <id>': 'the project to work for, where several hives have this repository',
      '--name <name>': "this machine's name in `hive status` (default: from its host name)",
    },
    async run(hive, input: object) {
      const { workAsHost } = await import('../../../client/agents/hosts.js');
      process.on('unhandledRejection', (error) => say(messageOf(error)));
      const exitCode = await workAsHost(hive, input, interruption()).then(
        () => 0,
        (error: unknown) => {
          say(messageOf(error));
          return error instanceof HiveError ? error.exitCode : 1;
        },
      );
      // Calls to a server that is out of reach would keep the process alive.
      process.exit(exitCode);
    },
  });
}
