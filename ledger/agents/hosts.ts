import type { Wait } from '../../domain/config.js';
import { backoff, DAY } from '../../domain/time.js';
import { documents } from '../documents.js';
import { record } from '../events.js';
import type { Ledger } from '../ledger.js';
import { wakeAll } from './waiters.js';

/** What another machine says of itself, again and again. One that leaves says so with no slots. */
export interface Offer {
  id: string;
  /** Tells two machines of one name apart. */
  machine: string;
  /** Changes with each start of its worker. */
  shift: string;
  max_agents: number;
  /** Those of its own team that it can run. */
  agents: string[];
}

export interface Host extends Offer {
  seen_at: number;
  /** When it counts as gone, unless it is heard from again. */
  expires_at: number;
  /** A limit, a missing login or a broken set-up there, which says nothing of the other machines. */
  rest?: Wait;
  strikes?: number;
}

const LISTED_FOR_MS = 7 * DAY;
const DOUBLINGS = 6;

const hosts = documents<Host>('host');

export const findHost = hosts.find;
export const listHosts = (ledger: Ledger): Host[] =>
  hosts
    .list(ledger)
    .filter(({ seen_at }) => Date.now() - seen_at < LISTED_FOR_MS)
    .reverse();
export const isOnline = ({ expires_at, max_agents }: Host) => max_agents > 0 && Date.now() < expires_at;
const isUsable = (host: Host) => isOnline(host) && !host.rest;
export const usableHosts = (ledger: Ledger): Host[] => listHosts(ledger).filter(isUsable);

/** False if another machine is online under that name. */
export function noteHost(ledger: Ledger, offer: Offer, patienceMs: number): boolean {
  return ledger.transaction(() => {
    const [before, now] = [hosts.find(ledger, offer.id), Date.now()];
    const wasOnline = before !== undefined && isOnline(before);
    if (wasOnline && before.machine !== offer.machine) return false;
    // Whoever started its worker again has probably mended what it needed.
    const { rest, strikes } = before?.shift === offer.shift ? before : ({} as Partial<Host>);
    const times = { seen_at: now, expires_at: now + patienceMs };
    const host = hosts.put(ledger, { ...offer, ...times, strikes, rest: (rest?.until ?? 0) > now ? rest : undefined });
    if (isOnline(host) !== wasOnline) record(ledger, 'host', { host: host.id, state: wasOnline ? 'left' : 'joined' });
    if (isUsable(host) && !(before && isUsable(before))) wakeAll(ledger);
    return true;
  });
}

/** It gets no run until `until`, or else for a delay that grows while nothing succeeds there. */
export function restHost(ledger: Ledger, id: string, wait: Wait, firstDelayMs: number): void {
  const host = hosts.get(ledger, id);
  if (host.rest) return;
  const strikes = (host.strikes ?? 0) + 1;
  const until = wait.until ?? Date.now() + backoff(strikes, firstDelayMs, firstDelayMs * 2 ** DOUBLINGS);
  hosts.change(ledger, id, { strikes, rest: { ...wait, until } });
  if (strikes > 1) return;
  if (wait.person) record(ledger, 'needs_person', { key: `host ${id}`, reason: `On the host ${id}: ${wait.reason}` });
  else record(ledger, 'host', { host: id, state: 'rests', reason: wait.reason });
}

export function clearStrikes(ledger: Ledger, id: string): void {
  const host = hosts.get(ledger, id);
  if (host.strikes && !host.rest) hosts.change(ledger, id, { strikes: undefined });
}

export function totalSlots(ledger: Ledger, own: number): number {
  return usableHosts(ledger).reduce((sum, host) => sum + host.max_agents, own);
}
