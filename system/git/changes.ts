// A change as a reviewer reads it: as much of its patch as fits, and the names of the files that do not.
import { execa } from 'execa';
import { HiveError } from '../../domain/errors.js';
import type { Work } from '../../domain/issues/issue.js';
import type { ProjectLocation } from '../project.js';
import { withoutRepository } from './environment.js';

export async function readChanges(
  { root }: ProjectLocation,
  { base, commit }: Work,
  characters: number,
  path?: string,
) {
  async function diffTree(format: string[], maxBuffer?: number) {
    const args = ['-c', 'core.quotePath=false', '--literal-pathspecs', 'diff-tree', '-r', '--find-renames', ...format];
    const options = { cwd: root, env: withoutRepository(process.env), extendEnv: false, maxBuffer, reject: false };
    const result = await execa('git', [...args, base, commit, '--', ...(path ? [path] : [])], options);
    if (!result.failed || result.isMaxBuffer) return result;
    const fix = 'If the commit is lost, `hive retry ID` has the work done again.';
    throw new HiveError(`The diff of ${commit.slice(0, 8)} cannot be made. ${fix} ${result.stderr || result.message}`);
  }

  // Git is stopped at the limit, since a diff can be of any size.
  const { stdout: diff, isMaxBuffer } = await diffTree(['--stat', '--patch'], characters);
  if (!isMaxBuffer) return { diff, omitted: [] };
  const names = (await diffTree(['--name-only', '-z'])).stdout.split('\0').filter(Boolean);
  // A file that becomes a link has the same heading twice.
  const begun = new Set(diff.split('\n').filter((line) => line.startsWith('diff --git '))).size;
  return { diff, omitted: names.slice(Math.max(0, Math.min(begun, names.length) - 1)) };
}
