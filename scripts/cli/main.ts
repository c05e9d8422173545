import { CommanderError } from 'commander';
import { HiveError, messageOf } from '../../domain/errors.js';
import { buildProgram } from './program.js';
import { say } from './terminal.js';

// A reader such as `head` has seen enough.
process.stdout.on('error', () => process.exit());

function fail(error: unknown): void {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else {
    say(process.env.HIVE_DEBUG && error instanceof Error ? error.stack! : messageOf(error));
    process.exitCode = error instanceof HiveError ? error.exitCode : 1;
  }
}

buildProgram(process.argv.slice(2))
  .then((program) => program.parseAsync())
  .catch(fail);
