// Stacks finished work, a commit each, on one another without a checkout.
import { HiveError } from '../../domain/errors.js';
import type { Work } from '../../domain/issues/issue.js';
import { runShell } from '../processes/shell.js';
import type { ProjectContext } from '../project.js';
import { changesBetween, type Change } from './checkout.js';
import { git, gitConfig, gitFields, gitResult } from './git.js';

export type Applied = { kind: 'clean'; tree: string; changes: Change[] } | { kind: 'conflict'; files: string[] };

export interface Stacker {
  /** The work's changes on top of a commit, as a tree. */
  apply(work: Work, onto: string): Promise<Applied>;
  /** A commit of that tree, with the work's message. */
  commit(work: Work, tree: string, parent: string): Promise<string>;
}

/** What all of a train's commits need to know, asked of git once. */
export async function stacker(context: ProjectContext, tip: string, works: Work[]): Promise<Stacker> {
  const { root } = context;
  const input = (ids: string[]) => ({ input: `${ids.join('\n')}\n` });
  const [signs, offTarget, log] = await Promise.all([
    gitConfig(root, '--type=bool', 'commit.gpgSign'),
    git(root, ['rev-list', '--stdin'], input([...works.map(({ base }) => base), `^${tip}`])),
    gitFields(root, ['log', '-z', '--no-walk', '--format=%H %B', '--stdin'], input(works.map(({ commit }) => commit))),
  ]);
  const messages = new Map(log.map((entry) => [entry.slice(0, tip.length), entry.slice(tip.length + 1)]));

  async function apply({ commit, base }: Work, onto: string): Promise<Applied> {
    // Work whose base was taken off the target must not bring that base back. This makes the merge a cherry-pick.
    const ours = offTarget.includes(base)
      ? await git(root, ['commit-tree', `${onto}^{tree}`, '-p', base, '-m', '-'])
      : onto;
    const merge = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ours, commit];
    const { code, stdout } = await gitResult(root, merge, { expect: [1] });
    const [tree = '', ...files] = stdout.split('\0').filter(Boolean);
    if (code !== 0) return { kind: 'conflict', files };
    return { kind: 'clean', tree, changes: await changesBetween(root, onto, tree) };
  }

  async function commit(work: Work, tree: string, parent: string): Promise<string> {
    const [args, message] = [['commit-tree', tree, '-p', parent], messages.get(work.commit)!];
    if (signs !== 'true') return git(root, args, { input: message });
    const job = { command: 'git', args: [...args, '-S'], cwd: root, input: message };
    const { passed, ending, output } = await runShell(context, { ...job, timeoutMs: context.settings.git_timeout });
    const id = /^[0-9a-f]{40,}$/m.exec(output)?.[0];
    if (passed && id) return id;
    throw new HiveError(`commit.gpgSign is set, but signing ${ending}. Unlock or mend the signing key. ${output}`);
  }

  return { apply, commit };
}
