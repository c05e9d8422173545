// What an agent noticed beside its task, and proposes as an issue. Only a person files one.
import * as z from 'zod';
import { InputError } from '../errors.js';
import { filled, plainKeys, text } from '../fields.js';
import { cutTo, limits } from '../limits.js';
import { shorten } from '../text.js';

export interface FollowUpDraft {
  title: string;
  description: string;
}

export interface FollowUp extends FollowUpDraft {
  id: string;
  /** The issue that the agent had. */
  issue: string;
  agent: string;
  state: 'proposed' | 'filed' | 'dismissed';
  /** The issue that it became. */
  filed?: string;
  created_at: number;
}

const draft = z.preprocess(
  (value) => (typeof value === 'string' ? { title: value } : plainKeys(value)),
  z.object({
    title: filled.transform((title) => shorten(title, limits.titleCharacters)),
    description: text.transform((description) => cutTo(description, limits.noteBytes)).catch(''),
  }),
);

/** One that is not valid costs only itself, and never the result. */
export const followUpDrafts = z.unknown().transform((value): FollowUpDraft[] =>
  [value]
    .flat()
    .flatMap((one) => draft.safeParse(one).data ?? [])
    .slice(0, limits.followUpsPerIssue),
);

/** A retry often notices the same again, as does the next agent in the same code. `known` wait, or are this issue's. */
export function newFollowUps(drafts: FollowUpDraft[], issue: string, known: FollowUp[]): FollowUpDraft[] {
  const keyOf = ({ title }: FollowUpDraft) => title.normalize().toLowerCase();
  const seen = new Set(known.map(keyOf));
  const room = limits.followUpsPerIssue - known.filter((one) => one.issue === issue).length;
  return drafts.filter((one) => !seen.has(keyOf(one)) && seen.add(keyOf(one))).slice(0, Math.max(0, room));
}

export function checkNotFiled({ id, filed }: FollowUp): void {
  if (filed) throw new InputError(`The follow-up ${id} is already filed, as ${filed}. \`hive show ${filed}\` has it.`);
}

/** The id in it also gives the new issue's agent the earlier one's summary and commit. */
export function descriptionToFile({ issue, agent }: FollowUp, description: string): string {
  return `${description}\n\nThe agent ${agent} proposed this while it had ${issue}.`.trim();
}
