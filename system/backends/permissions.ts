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

/** A glob for one path, in which nothing can be taken for a pattern or for the end of a rule. */
export const literalGlob = (path: string) => path.replace(/[\\*[\](),]/g, '?');

type Rules = Pick<Turn, 'allowedTools' | 'cwd' | 'ownFiles' | 'ownCommands'>;

export function permits({ allowedTools, cwd, ownFiles, ownCommands }: Rules, action: Action): boolean {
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
      const allowed = [...patterns, ...ownCommands.flatMap(shellCommands).map((words) => `${words.join(' ')} *`)];
      return commands.every((words) => allowed.some((pattern) => matchesCommand(pattern, words)));
    }
    case 'edit': {
      const matches = picomatch(patterns, { dot: true });
      const paths = action.paths.map((path) => resolve(cwd, path));
      return paths.length > 0 && paths.every((path) => ownFiles.includes(path) || matches(relative(cwd, path)));
    }
    case 'other':
      return false;
  }
}
