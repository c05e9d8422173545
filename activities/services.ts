import type { Ledger } from '../ledger/ledger.js';
import type { Repository } from '../system/git/repository.js';
import type { TreeStore } from '../system/git/trees.js';
import type { ProjectContext } from '../system/project.js';

/** What the activities on a project's home machine work with. */
export interface Services {
  context: ProjectContext;
  ledger: Ledger;
  repository: Repository;
  /** Where the guard reads commits, if not from the project's own git repository. */
  trees?: TreeStore;
}
