/** One start of git. `env` goes over the user's environment. */
export interface GitCall {
  cwd: string;
  config: string[];
  args: string[];
  env: Record<string, string>;
  input?: string;
}

export interface GitExit {
  code: number;
  stdout: string;
  stderr: string;
}

export type RunGit = (call: GitCall) => Promise<GitExit>;
