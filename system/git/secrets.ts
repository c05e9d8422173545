// The secrets in the files that hive copied into a worktree must not leave this machine.
import { join } from 'node:path';
import { isCopyOf, secretsIn } from '../../domain/secrets.js';
import { readExcerpt } from '../files.js';
import type { ProjectContext, ProjectLocation } from '../project.js';
import { filesToCopy, ownCopies } from './copies.js';
import { git, resolveCommit } from './git.js';
import type { Worktree } from './pool.js';

const LARGEST_SOURCE = 1_000_000;
const LARGEST_SCANNED = 50_000_000;

export interface Leak {
  file: string;
  /** What it holds, in words that do not give it away. */
  what: string;
  /** It is one of the copied files under another name, as an editor's backup is. */
  isCopy: boolean;
}

/** They are read in the checkout, since the agent may have changed or moved its own. */
function sourcesOf({ root }: Pick<ProjectLocation, 'root'>, worktree: Pick<Worktree, 'copied'>) {
  return ownCopies(worktree).flatMap((file) => {
    const { text = '', bytes = 0 } = readExcerpt(join(root, file), LARGEST_SOURCE) ?? {};
    return text.trim() && bytes <= LARGEST_SOURCE
      ? [{ what: `a secret from ${file}`, text, secrets: secretsIn(text) }]
      : [];
  });
}

/** What the commit holds already, such as a default from `.env.example`, is no secret. */
async function notIn(commit: string, { path }: Pick<Worktree, 'path'>, texts: string[]): Promise<string[]> {
  if (texts.length === 0) return [];
  const search = ['grep', '-IFoh', '--no-line-number', '--no-column', '--no-color', '-f', '-', commit, '--'];
  const known = new Set((await git(path, search, { input: texts.join('\n'), expect: [1] })).split('\n'));
  return texts.filter((text) => !known.has(text));
}

export async function findLeaks(location: ProjectLocation, worktree: Worktree, base: string, files: string[]) {
  const sources = sourcesOf(location, worktree);
  const leaks: Leak[] = [];
  for (const file of sources.length > 0 ? files : []) {
    const text = readExcerpt(join(worktree.path, file), LARGEST_SCANNED)?.text;
    // An agent that is at work has removed it since it was staged, as `sed -i` does with its temporary file.
    if (text === undefined) leaks.push({ file, what: 'what cannot be checked', isCopy: true });
    for (const source of text ? sources : []) {
      const lines = text === source.text ? text.split(/[\n\0]/).map((line) => line.trim()) : [];
      const found = [...source.secrets.filter((secret) => text!.includes(secret)), ...lines.filter(Boolean)];
      if ((await notIn(base, worktree, found)).length === 0) continue;
      leaks.push({ file, what: source.what, isCopy: isCopyOf(source.text, text!) });
    }
  }
  return leaks;
}

/** A text, or any JSON with texts in it, with `[removed]` for each secret of the files that hive copies. */
export async function withoutSecrets<T>(context: Pick<ProjectContext, 'root' | 'settings'>, value: T): Promise<T> {
  const { root } = context;
  const all = sourcesOf(context, { copied: await filesToCopy(context) }).flatMap(({ secrets }) => secrets);
  const json = JSON.stringify(value);
  const found = all.filter((secret) => json.includes(JSON.stringify(secret).slice(1, -1)));
  if (found.length === 0) return value;
  const head = await resolveCommit(root, 'HEAD');
  // One secret may be a part of another.
  const secrets = (head ? await notIn(head, { path: root }, found) : found).sort((a, b) => b.length - a.length);
  return JSON.parse(json, (_, part: unknown) =>
    typeof part === 'string' ? secrets.reduce((text, secret) => text.replaceAll(secret, '[removed]'), part) : part,
  ) as T;
}
