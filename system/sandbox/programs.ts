// What each agent program needs inside the sandbox: its model, its login, its settings and its conversations.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { BackendName } from '../../domain/agents/agent.js';
import { addressOf } from '../../domain/sandbox.js';
import { readExcerpt } from '../files.js';
import { projectPath, type ProjectLocation } from '../project.js';
import { INSIDE, readOnly, readWrite, realPaths, userHome, type Mount } from './mounts.js';

interface Program {
  /** Names the program's own folder, which is otherwise `folder` in the user's home. */
  variable: string;
  folder: string;
  login: string;
  settings: string[];
  conversations: string;
  domains: string[];
}

const PROGRAMS: Partial<Record<BackendName, Program>> = {
  claude: {
    variable: 'CLAUDE_CONFIG_DIR',
    folder: '.claude',
    login: '.credentials.json',
    settings: ['settings.json', 'CLAUDE.md', 'agents', 'commands', 'rules', 'skills', 'plugins'],
    conversations: 'projects',
    domains: ['api.anthropic.com', 'platform.claude.com'],
  },
  codex: {
    variable: 'CODEX_HOME',
    folder: '.codex',
    login: 'auth.json',
    settings: ['config.toml', 'AGENTS.md', 'rules'],
    conversations: 'sessions',
    domains: ['api.openai.com', 'auth.openai.com', 'chatgpt.com'],
  },
};

const BASE_URL = /base_url"?\s*[=:]\s*["']([^"']+)/gi;

const folderOf = ({ variable, folder }: Program) => process.env[variable] ?? join(userHome(), folder);

export const loginFiles = () => Object.values(PROGRAMS).map((program) => join(folderOf(program), program.login));

function domainsOf(urls: (string | undefined)[]): string[] {
  return urls.flatMap((url) => addressOf(url ?? '') ?? []).map(({ host, port }) => `${host}:${port}`);
}

/** The user's own folder is never writable: a hook that was added to its settings would run outside the sandbox. */
export function needsOf(location: ProjectLocation, backend: BackendName) {
  const program = PROGRAMS[backend];
  const named = domainsOf([process.env.ANTHROPIC_BASE_URL, process.env.OPENAI_BASE_URL]);
  if (!program) return { domains: named, mounts: [], env: {} };

  const [own, inside] = [folderOf(program), join(INSIDE, backend)];
  const conversations = projectPath(location, 'sandbox', backend);
  mkdirSync(conversations, { recursive: true });
  const share = (how: typeof readOnly, name: string) =>
    realPaths([join(own, name)]).map((path) => how(path, join(inside, name)));
  const mounts: Mount[] = [
    ...program.settings.flatMap((name) => share(readOnly, name)),
    // A program renews its login, and the old one is then void.
    ...share(readWrite, program.login),
    readWrite(conversations, join(inside, program.conversations)),
  ];
  const settings = readExcerpt(join(own, program.settings[0]!), 1_000_000)?.text.replace(/^\s*#.*/gm, '') ?? '';
  const configured = domainsOf([...settings.matchAll(BASE_URL)].map(([, url]) => url));
  return { domains: [...program.domains, ...named, ...configured], mounts, env: { [program.variable]: inside } };
}
