import type { Command } from 'commander';
import { oneOf, strict } from '../../../domain/fields.js';
import { shorten } from '../../../domain/text.js';
import { validate } from '../../../domain/validate.js';
import { define } from '../command.js';
import type { Candidate } from '../completion/candidates.js';
import { scripts } from '../completion/scripts.js';
import { lines } from '../print/layout.js';

export function completionCommands(program: Command): void {
  define<{ script: string } | Candidate[]>(program, {
    usage: 'completion <shell> [words...]',
    summary: 'Print the script that completes commands, flags and ids in bash, zsh or fish. It passes the words itself',
    example: 'source <(hive completion bash)',
    async outside({ words, ...input }: { words?: string | string[] }) {
      const { shell } = validate(strict({ shell: oneOf(['bash', 'zsh', 'fish']) }), input);
      if (words === undefined) return { script: scripts[shell] };
      return (await import('../completion/candidates.js')).candidatesFor(program, [words].flat());
    },
    print: (result) =>
      'script' in result
        ? result.script
        : lines(result.map(({ name, about = '' }) => `${name}\t${shorten(about, 70)}`)),
  });
}
