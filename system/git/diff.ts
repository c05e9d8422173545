import { execa } from 'execa';
import { HiveError } from '../../domain/errors.js';
import type { Work } from '../../domain/issues/issue.js';
import type { ProjectLocation } from '../project.js';
import { withoutRepository } from './environment.js';

/** The start of the work's summary and patch. Git is stopped there, since a diff can be of any size. */
export async function diffOf({ root }: ProjectLocation, { base, commit }: Work, characters: number): Promise<string> {
  const args = ['-c', 'core.quotePath=false', 'diff-tree', '--stat', '--patch', '--find-renames', base, commit];
  const env = withoutRepository(process.env);
  const result = await execa('git', args, { cwd: root, env, extendEnv: false, maxBuffer: characters, reject: false });
  if (result.failed && !result.isMaxBuffer) {
    const fix = 'If the commit is lost, `hive retry ID` has the work done again.';
    throw new HiveError(`The diff of ${commit.slice(0, 8)} cannot be made. ${fix} ${result.stderr || result.message}`);
  }
  return result.stdout;
}
