import { InputError } from '../../domain/errors.js';
import { limits } from '../../domain/limits.js';
import { plannedIssue, type PlannedIssue } from '../../domain/queen/plan.js';
import { count } from '../../domain/text.js';
import { validate } from '../../domain/validate.js';

/** Issues to import, and what was left out of their file or changed. */
export interface Backlog {
  issues: PlannedIssue[];
  notices: string[];
}

/** Checks issues as those of a plan. `where` names the file and the line of one. */
export function checkIssues(issues: object[], name: string, where: (index: number) => string): PlannedIssue[] {
  if (issues.length > limits.planIssues)
    throw new InputError(`${name} is over the limit of ${count(limits.planIssues, 'issue')}; split it.`);
  return issues.map((issue, index) => validate(plannedIssue, issue, () => where(index)));
}
