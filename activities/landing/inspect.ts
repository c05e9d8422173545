// Looks at work the moment that it is finished or mended, so that a person is asked at once.
import type { Issue } from '../../domain/issues/issue.js';
import type { StageResult } from '../../domain/issues/moves.js';
import { concernsAbout } from '../../system/guard.js';
import type { Services } from '../services.js';

const MEND_DIFF_CHARACTERS = 50_000;

export interface Inspection {
  concerns?: string;
  /** What a mend itself changed, apart from the work and from all that the target brought in. */
  mend?: { commit: string; diff: string; truncated: boolean };
}

export async function inspect(
  { context, repository }: Services,
  issue: Issue,
  result: StageResult,
): Promise<Inspection> {
  const work = (result.kind === 'worked' || result.kind === 'mended') && result.work;
  if (!work) return {};
  const { trees } = repository;
  const { work: earlier, problem } = issue.progress;
  const unmended = result.kind === 'mended' ? await trees.carryOver(earlier!, work.base) : undefined;
  const concerns = await concernsAbout(trees, context.settings, work, problem?.kind === 'red' ? unmended : undefined);
  const found = { concerns: concerns.join(' ') || undefined };
  if (!unmended) return found;
  const diff = await repository.diff({ base: unmended, commit: work.commit }, MEND_DIFF_CHARACTERS);
  return { ...found, mend: { commit: work.commit, diff, truncated: diff.length >= MEND_DIFF_CHARACTERS } };
}
