/** These would point git at another repository or change how it reads paths, as when a hook or an editor runs hive. */
const REPOSITORY_VARIABLES = [
  'GIT_DIR',
  'GIT_WORK_TREE',
  'GIT_INDEX_FILE',
  'GIT_COMMON_DIR',
  'GIT_PREFIX',
  'GIT_CONFIG_PARAMETERS',
  'GIT_CONFIG',
  ...['LITERAL', 'GLOB', 'NOGLOB', 'ICASE'].map((way) => `GIT_${way}_PATHSPECS`),
];

export function withoutRepository(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLES.includes(name)));
}

/** For set-up, checks and tests. Many runners watch for changes, or ask a question, unless this is set. */
export const unattended = () => ({ CI: process.env.CI ?? 'true' });
