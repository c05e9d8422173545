import type { Place, Site } from '../system/project.js';
import type { Ledger } from '../ledger/ledger.js';
import { loadConfig, type LoadedConfig } from '../workers/files/config.js';
import { openProject, siteOf } from '../workers/project.js';
import { runningWorker } from '../workers/worker-record.js';

export interface HiveOptions {
  /** Any folder of the repository. The default is the working directory. */
  project?: string;
  /** Where `HIVE_HOME` and the settings are read from, and what a worker is started with. */
  env?: NodeJS.ProcessEnv;
  /** Gets warnings, and news of slow steps. */
  say?: (text: string) => void;
}

/** One project's hive, which every other function of the library takes first. It needs no running worker. */
export class Hive {
  /** @internal */
  readonly place: Place;
  /** @internal */
  readonly ledger: Ledger;
  /** @internal */
  readonly env: NodeJS.ProcessEnv;
  /** @internal */
  readonly say: (text: string) => void;
  private readonly warned = new Set<string>();

  constructor({ project = '.', env = process.env, say = () => {} }: HiveOptions = {}) {
    ({ place: this.place, ledger: this.ledger } = openProject(project, env));
    this.env = env;
    this.say = say;
  }

  /** The user's checkout. */
  get root(): string {
    return this.place.root;
  }

  /** The settings and the team as the files and this environment have them now. @internal */
  readConfig(): LoadedConfig {
    const config = loadConfig(this.place, this.env);
    for (const warning of config.warnings) if (!this.warned.has(warning) && this.warned.add(warning)) this.say(warning);
    return config;
  }

  /** The project as a new worker would see it. @internal */
  newSite(): Site {
    return siteOf(this.place, this.ledger, this.readConfig());
  }

  /** The project as its worker sees it, if one runs. @internal */
  site(): Site {
    const worker = runningWorker(this.place);
    return worker ? siteOf(this.place, this.ledger, worker.config) : this.newSite();
  }

  close(): void {
    this.ledger.close();
  }
}

export const openHive = (options?: HiveOptions): Hive => new Hive(options);
