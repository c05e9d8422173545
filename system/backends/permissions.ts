// Applies allowed tools, written in Claude Code's notation, for programs that ask hive before they act.
// It guards against an agent's mistakes. Only a sandbox holds an agent that tries to get round it.
import { relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import type { Turn } from './backend.js';
import { shellCommands } from './shell-commands.js';

export type Action =
  { kind: 'shell'; command: string } | { kind: 'edit'; paths: string[] } | { kind: 'other'; tool: string };

export function toolOf(action: Action): string {
  return action.kind === 'other' ? action.tool : { shell: 'Bash', edit: 'Edit' }[action.kind];
}

/** All worktrees share one stash, so one agent could take another's edits from it. */
function isStash(words: string[]): boolean {
  const [program = '', ...rest] = words.slice(words.findIndex((word) => !/^(\w+=|(do|then|else|if|\{)$)/.test(word)));
  const verb = rest.find((word, index) => !word.startsWith('-') && !/^-[cC]$/.test(rest[index - 1] ?? ''));
  return /(^|\/)git$/.test(program) && verb === 'stash';
}

/** `git *` and the older `git:*` both match `git` with or without arguments. */
function matchesCommand(pattern: string, words: string[]): boolean {
  const literal = (text: string) => text.replace(/[^\w\s]/g, '\\$&');
  const stem = pattern.replace(/[ :]\*$/, '');
  const source = stem.split('*').map(literal).join('.*') + (stem === pattern ? '' : '( .*)?');
  return new RegExp(`^${source}$`, 's').test(words.join(' '));
}

export function permits({ allowedTools, cwd }: Pick<Turn, 'allowedTools' | 'cwd'>, action: Action): boolean {
  if (action.kind === 'shell' && shellCommands(action.command).some(isStash)) return false;
  if (!allowedTools) return true;
  const names = action.kind === 'edit' ? ['Edit', 'Write'] : [toolOf(action)];
  if (names.some((name) => allowedTools.includes(name))) return true;

  const patterns = allowedTools.flatMap((rule) => {
    const [, name = '', pattern = ''] = /^(\w+)\((.+)\)$/s.exec(rule) ?? [];
    return names.includes(name) ? [pattern] : [];
  });
  switch (action.kind) {
    case 'shell': {
      const commands = shellCommands(action.command);
      // A substitution can run anything, whatever the command around it.
      if (commands.length === 0 || /\$\(|`/.test(action.command)) return false;
      return commands.every((words) => patterns.some((pattern) => matchesCommand(pattern, words)));
    }
    case 'edit': {
      const matches = picomatch(patterns, { dot: true });
      return action.paths.length > 0 && action.paths.every((path) => matches(relative(cwd, resolve(cwd, path))));
    }
    case 'other':
      return false;
  }
}
