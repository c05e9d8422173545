// What agents write to their result file. Keys that hive does not know are passed over.
import * as z from 'zod';
import { amount, filled, flag, labels, moment, oneOf, plainKeys, share, text } from '../fields.js';
import type { Answers, TaskKind } from './runs.js';

const usage = z.object({ input_tokens: amount, output_tokens: amount, cost_usd: amount }).partial();
const epochTime = z.number().transform((time) => (time < 1e11 ? time * 1000 : time));

/** What any role may say. A slip in one of these is no reason to throw the work away. */
export const commonResult = z.preprocess(
  plainKeys,
  z.object({
    status: oneOf(['rate_limited']).optional().catch(undefined),
    retry_at: z.union([epochTime, moment]).optional().catch(undefined),
    summary: text.optional().catch(undefined),
    usage: usage.optional().catch(undefined),
  }),
);

const result = <Shape extends z.ZodRawShape>(shape: Shape) => z.preprocess(plainKeys, z.object(shape));
const texts = z.preprocess((value) => [value].flat(), z.array(text));
const contribution = result({
  status: oneOf(['failure']).optional().catch(undefined),
  artifacts: texts.optional().catch(undefined),
});

export const resultSchemas = {
  work: result({
    status: oneOf(['success', 'failure', 'blocked', 'escalate']),
    blockers: texts.optional(),
    commit_message: text.optional(),
    confidence: share.optional().catch(undefined),
    requires_approval: flag.optional(),
  }),
  mend: result({ status: oneOf(['merged', 'rejected', 'needs_human']) }),
  critique: result({ status: oneOf(['pass', 'fail']), reasons: texts.optional().catch(undefined) }),
  route: result({ domain: labels }),
  answer: result({ answer: text.optional() }),
  summary: result({}),
  scout: result({}),
  plan: result({ issues: z.unknown().optional(), title: text.optional(), question: text.optional() }),
  vote: result({
    vote: oneOf(['yes', 'no', 'abstain']).optional(),
    choice: filled.optional(),
    reason: text.optional().catch(undefined),
  }),
  board: contribution,
  flock: contribution,
} satisfies Record<TaskKind, z.ZodType>;

export type Result<Kind extends TaskKind = TaskKind> = z.output<(typeof resultSchemas)[Kind]>;

/** Every field that some role's result has. */
export interface AnyResult {
  status?: string;
  blockers?: string[];
  reasons?: string[];
  commit_message?: string;
  confidence?: number;
  requires_approval?: boolean;
  domain?: string[];
  answer?: string;
  issues?: unknown;
  title?: string;
  question?: string;
  vote?: string;
  choice?: string;
  reason?: string;
  artifacts?: string[];
}

/** What goes into workflow history. */
export function answerOf({ status, requires_approval, domain, answer, vote, choice }: AnyResult): Answers[TaskKind] {
  const answered = answer === undefined ? undefined : answer.trim() !== '';
  return { status, requires_approval, domain: domain?.slice(0, 20), answered, vote, choice: choice?.slice(0, 100) };
}

/** All that the agent said in words. */
export function wordsOf(result: AnyResult, summary = ''): string {
  const parts = [result.answer, result.question, ...(result.blockers ?? []), summary, result.reason];
  return [...new Set([...parts, ...(result.reasons ?? [])])].filter(Boolean).join('\n').trim();
}

/** One object on one line or several. An agent that appended several, a line each, means the last. */
export function parseResultText(content: string): unknown {
  try {
    return JSON.parse(content);
  } catch {
    return JSON.parse(content.trim().split('\n').at(-1) ?? '');
  }
}

/** What an agent said at the end of its run. */
export interface AgentReport {
  result: AnyResult;
  summary: string;
}
