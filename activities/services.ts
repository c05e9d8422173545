import type { Ledger } from '../ledger/ledger.js';
import type { Repository } from '../system/git/repository.js';
import type { ProjectContext } from '../system/project.js';

/** What the activities on a project's home machine work with. */
export interface Services {
  context: ProjectContext;
  ledger: Ledger;
  repository: Repository;
}
