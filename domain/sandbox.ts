// The rules of hive's own sandbox: which hosts may be reached, and how a denial is worded.

export interface Address {
  host: string;
  port: number;
}

const WEB_PORTS = [80, 443];

/** An entry of `sandbox_domains`: a name or an IPv4 address, perhaps with `*.` before it and a port after it. */
export const DOMAIN = /^((?:\*\.)?[a-z\d_-]+(?:\.[a-z\d_-]+)*)(?::([1-9]\d{0,4}))?$/;

export const isLocalName = (host: string) => host === 'localhost' || host === '127.0.0.1';

export function parseDomain(entry: string): { host: string; port?: number } {
  const [, host = '', port] = DOMAIN.exec(entry) ?? [];
  return { host, port: port ? Number(port) : undefined };
}

export function addressOf(url: string): Address | undefined {
  if (!URL.canParse(url)) return undefined;
  const { hostname, port, protocol } = new URL(url);
  return { host: hostname.replace(/\.$/, ''), port: Number(port) || (protocol === 'https:' ? 443 : 80) };
}

export const domainOf = ({ host, port }: Address) => (WEB_PORTS.includes(port) ? host : `${host}:${port}`);

export function mayReach(domains: string[], { host, port }: Address): boolean {
  return domains.map(parseDomain).some((allowed) => {
    const isHost = allowed.host.startsWith('*.') ? host.endsWith(allowed.host.slice(1)) : host === allowed.host;
    return isHost && (allowed.port ? allowed.port === port : WEB_PORTS.includes(port));
  });
}

export const deniedHost = (address: Address) =>
  `reaching ${domainOf(address)}. To allow it, add "${domainOf(address)}" to sandbox_domains.`;

const PATH = /(?<![\w./-])\/[^\s'"`:,;‘’\\()]+/g;
const UNWRITABLE = /read-only file system|EROFS/i;
const UNREADABLE = /no such file|permission denied|ENOENT|EACCES/i;
const UNREACHABLE =
  /(?:ECONNREFUSED |Failed to connect to )(?:127\.0\.0\.1|localhost)(?::| port )(\d+)|(?:EAI_AGAIN|Could not resolve host:) ([\w.-]+)/;

/** The system tells only the program of a refused call, so these are read from a line that the program printed. */
export function denialIn(line: string, isHidden: (path: string) => boolean): string | undefined {
  const [, port, host] = UNREACHABLE.exec(line) ?? [];
  if (port)
    return `reaching localhost:${port}, if that server runs outside. To allow it, add "localhost:${port}" to sandbox_domains.`;
  if (host) return `reaching ${host} directly. Have the program use HTTPS_PROXY, and add "${host}" to sandbox_domains.`;
  const isWrite = UNWRITABLE.test(line);
  if (!isWrite && !UNREADABLE.test(line)) return undefined;
  const path = line.match(PATH)?.findLast((path) => isWrite || isHidden(path));
  return path && `${isWrite ? 'writing' : 'reading'} ${path}. To allow it, add it or its folder to sandbox_writable.`;
}

export const denialText = (denial: string) => `The sandbox denied ${denial}`;
