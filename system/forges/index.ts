import type { ForgeKind } from '../../domain/landing/forge.js';
import { findAddress, type AddressOptions } from './address.js';
import { Api } from './api.js';
import type { Client } from './client.js';
import type { Forge } from './forge.js';
import { forgeOf } from './pull-requests.js';
import { redactingForge, redactingTracker, type Redact } from './redacting.js';
import { trackerOf } from './tickets.js';
import { findToken } from './token.js';
import type { Tracker } from './tracker.js';

export { tokenVariables } from './token.js';

export interface ForgeOptions extends AddressOptions {
  env: NodeJS.ProcessEnv;
  redact?: Redact;
}

const asItIs: Redact = (value) => Promise.resolve(value);

const clients: Record<ForgeKind, () => Promise<Client>> = {
  github: () => import('./github/index.js'),
  gitlab: () => import('./gitlab/index.js'),
  gitea: () => import('./gitea/index.js'),
};

async function connect(options: ForgeOptions): Promise<[Api, Client]> {
  const address = await findAddress(options);
  const [token, client] = await Promise.all([findToken(address, options.env), clients[address.kind]()]);
  return [new Api(address, token, client.dialect(address)), client];
}

/**
 * Asks the forge nothing unless its kind is unknown, so a wrong token shows at the first call. Keep the result: it
 * remembers replies, which makes asking again free on GitHub.
 */
export const openForge = async (options: ForgeOptions): Promise<Forge> =>
  redactingForge(forgeOf(...(await connect(options))), options.redact ?? asItIs);

export const openTracker = async (options: ForgeOptions): Promise<Tracker> =>
  redactingTracker(trackerOf(...(await connect(options))), options.redact ?? asItIs);
