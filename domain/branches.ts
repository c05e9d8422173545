// The names of the branches that hive makes.

const USUAL_PREFIX = { work: 'hive-work/', 'pull request': 'hive/' };

/** `name` is a worktree's for work, and an issue's id for a pull request, so the two differ under one prefix too. */
export function branchName(
  { branch_prefix }: { branch_prefix?: string },
  purpose: keyof typeof USUAL_PREFIX,
  name: string,
): string {
  return `${branch_prefix ?? USUAL_PREFIX[purpose]}${name}`;
}

/** Git's rules for a ref's name, as far as the start of one can break them. */
export const canBeginBranch = (prefix: string) => !/^\/|\/\/|(^|\/)\.|\.lock\/|@\{|^(HEAD|refs)\/|\p{Cc}/u.test(prefix);
