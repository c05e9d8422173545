import type { ForgeKind } from '../../domain/landing/forge.js';
import type { Address } from './address.js';
import { ForgeError } from './forge.js';

export interface Token {
  value: string;
  /** Where it came from, and how to get a better one, for messages. */
  source: string;
  fix: string;
}

const variables: Record<ForgeKind, string[]> = {
  github: ['GH_TOKEN', 'GITHUB_TOKEN'],
  gitlab: ['GITLAB_TOKEN'],
  gitea: ['GITEA_TOKEN'],
};
const enterpriseVariables = ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'];

/** Every variable that a token is read from. None of them may reach an agent or a test command. */
export const tokenVariables: readonly string[] = [...Object.values(variables).flat(), ...enterpriseVariables];

/** Each takes the host as its last argument. */
const commands: Partial<Record<ForgeKind, [string, ...string[]]>> = {
  github: ['gh', 'auth', 'token', '--hostname'],
  gitlab: ['glab', 'config', 'get', 'token', '--host'],
};

const rights: Record<ForgeKind, string> = {
  github: 'the scope repo',
  gitlab: 'the scope api',
  gitea: 'the scopes write:repository, write:issue and read:user',
};

export const isEnterpriseServer = ({ kind, site }: Address) =>
  kind === 'github' && !/^https:\/\/(github\.com|[^/]+\.ghe\.com)$/.test(site);

export async function findToken(address: Address, env: NodeJS.ProcessEnv): Promise<Token> {
  const { kind, site } = address;
  const names = [...(isEnterpriseServer(address) ? enterpriseVariables : []), ...variables[kind]];
  const name = names.find((each) => env[each]?.trim());
  const [program, ...args] = commands[kind] ?? [];
  const signIn = program && !name ? `, or run "${program} auth login"` : '';
  const fix = `Set ${name ?? variables[kind][0]} to a token with ${rights[kind]}${signIn}.`;

  let value = name && env[name]?.trim();
  if (!value && program) {
    const { probeProgram } = await import('../processes/probe.js');
    const { failed, stdout } = await probeProgram(program, [...args, new URL(site).host], { env, timeout: 15_000 });
    if (!failed) value = stdout.trim();
  }
  if (!value) throw new ForgeError(`There is no token for ${site}. ${fix}`, true);
  const source = name ? `in ${name}` : `from ${program}`;
  // fetch would put such a value into its error.
  if (/[^!-~]/.test(value))
    throw new ForgeError(`The token ${source} holds a space or another character that no token has. ${fix}`, true);
  return { value, source, fix };
}
