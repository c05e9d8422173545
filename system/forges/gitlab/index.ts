import type { Address } from '../address.js';
import type { Dialect } from '../api.js';
import { projectRoute } from './project.js';

export { mayWrite } from './project.js';
export { pulls } from './pulls.js';
export { tickets } from './tickets.js';

export function dialect({ site, repository }: Address): Dialect {
  return { root: `${site}/api/v4`, repository: projectRoute(repository), pageSize: { per_page: 100 } };
}
