import type { Turn } from '../backend.js';
import { literalGlob } from '../permissions.js';
import { EDITING } from './approvals.js';

const DEFAULT_TOOLS = ['Read', 'Glob', 'Grep', ...EDITING, 'Bash', 'WebFetch', 'WebSearch'];
const NEVER = [
  // All worktrees share one stash.
  ...['Bash(git stash *)', 'Bash(git -C * stash)', 'Bash(git -C * stash *)'],
  // Claude Code would make these worktrees in the user's checkout, where hive does not look for the work.
  ...['EnterWorktree', 'Agent(isolation:worktree)'],
  // Nothing is left running to keep a schedule.
  ...['CronCreate', 'ScheduleWakeup'],
];

const SANDBOX = {
  enabled: true,
  // Without this Claude Code only warns, and goes on with no sandbox.
  failIfUnavailable: true,
  allowUnsandboxedCommands: false,
  // The allowed tools still decide which commands run.
  autoAllowBashIfSandboxed: false,
};
const SANDBOX_ADVICE = 'Stage files by name. In this sandbox `git add -A` and `git add .` fail on placeholder files.';

const option = (name: string, value: string | number | undefined) => (value === undefined ? [] : [name, `${value}`]);

function permissions({ allowedTools = DEFAULT_TOOLS, sandbox, writable, ownFiles, ownCommands }: Turn): string[] {
  // The sandbox holds only the shell. A bare `Write` rule would allow any path, while `acceptEdits` allows only the
  // working directories. (`bypassPermissions` is no choice anywhere: it is refused to root.)
  const confineEdits = sandbox && allowedTools.some((tool) => EDITING.includes(tool));
  const allow = allowedTools.filter((tool) => !(confineEdits && EDITING.includes(tool)));
  // A rule names an absolute path with a second slash in front.
  const own = [
    ...ownFiles.flatMap((file) => ['Read', 'Edit'].map((tool) => `${tool}(/${literalGlob(file)})`)),
    ...ownCommands.map((command) => `Bash(${command} *)`),
  ];
  const settings = sandbox ? { sandbox: { ...SANDBOX, filesystem: { allowWrite: writable } } } : undefined;
  return [
    ...['--permission-mode', confineEdits ? 'acceptEdits' : 'default'],
    // What no rule settles is put to hive, which refuses nearly all of it.
    ...['--permission-prompt-tool', 'stdio'],
    ...['--allowedTools', ...allow, ...own, 'mcp__hive'],
    ...['--disallowedTools', ...NEVER],
    ...option('--settings', settings && JSON.stringify(settings)),
    ...(sandbox ? ['--append-system-prompt', SANDBOX_ADVICE, ...writable.flatMap((dir) => ['--add-dir', dir])] : []),
  ];
}

function mcpServers({ mcp, allowedTools = [] }: Turn): string[] {
  // Each of the user's own servers would cost a process an agent, for tools that are denied unless listed.
  const wantsOthers = allowedTools.some((tool) => tool.startsWith('mcp__') && !/^mcp__hive(__|$)/.test(tool));
  return [
    ...option('--mcp-config', mcp && JSON.stringify({ mcpServers: { hive: mcp } })),
    ...(wantsOthers ? [] : ['--strict-mcp-config']),
  ];
}

export function claudeArguments(turn: Turn): string[] {
  return [
    ...['--print', '--verbose', '--input-format', 'stream-json', '--output-format', 'stream-json'],
    // The first gives each request's final token count; the second tells when a message has been read.
    ...['--include-partial-messages', '--replay-user-messages'],
    ...permissions(turn),
    ...mcpServers(turn),
    ...option('--model', turn.model),
    ...option('--resume', turn.session?.id),
    ...option('--max-budget-usd', turn.budgetUsd),
  ];
}
