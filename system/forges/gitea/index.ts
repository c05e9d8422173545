import type { Address } from '../address.js';
import type { Api, Dialect } from '../api.js';
import { isSame, loginOf, type User } from '../client.js';

export { pulls } from './pulls.js';
export { tickets } from './tickets.js';

export function dialect({ site, repository }: Address): Dialect {
  return { root: `${site}/api/v1`, repository: `/repos/${repository}`, pageSize: { limit: 50 } };
}

/** Only an administrator may ask for another's permission, but the possible assignees are those who may write. */
export async function mayWrite(api: Api, login: string): Promise<boolean> {
  return (await api.get<User[]>('assignees')).some((user) => isSame(loginOf(user), login));
}
