// The variables that a sandboxed program loses, and those that lead it to places where it can write.
import { join } from 'node:path';
import { tokenVariables } from '../forges/token.js';

const SECRET =
  /^(SSH_(AUTH_SOCK|ASKPASS)|GIT_ASKPASS|(GH|GITHUB)_ENTERPRISE_TOKEN|DBUS_.*|XDG_RUNTIME_DIR|TEMPORAL_.*|HIVE_NOTIFY_.*|(ALL|all)_(PROXY|proxy))$/;

const CACHES = {
  XDG_CACHE_HOME: 'xdg',
  npm_config_cache: 'npm',
  YARN_CACHE_FOLDER: 'yarn',
  YARN_GLOBAL_FOLDER: 'yarn-global',
  PNPM_HOME: 'pnpm',
  BUN_INSTALL_CACHE_DIR: 'bun',
  CARGO_HOME: 'cargo',
  GOPATH: 'go',
  GRADLE_USER_HOME: 'gradle',
};

export const secretVariables = () => [
  ...tokenVariables,
  ...Object.keys(process.env).filter((name) => SECRET.test(name)),
];

/** The user's own caches hold code that they later run outside, so the sandbox has caches of its own in `cache`. */
export function sandboxVariables(cache: string, proxyPort: number): NodeJS.ProcessEnv {
  const proxy = `http://127.0.0.1:${proxyPort}`;
  const network = Object.entries({ HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: 'localhost,127.0.0.1,::1' });
  return {
    ...Object.fromEntries(secretVariables().map((name) => [name, undefined])),
    ...Object.fromEntries(Object.entries(CACHES).map(([name, folder]) => [name, join(cache, folder)])),
    ...Object.fromEntries([...network, ...network.map(([name, value]) => [name.toLowerCase(), value] as const)]),
    NODE_USE_ENV_PROXY: '1',
    TMPDIR: '/tmp',
    CLAUDE_CODE_TMPDIR: '/tmp',
  };
}
