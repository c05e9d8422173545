import type { Ledger } from '../ledger/ledger.js';
import type { ProjectContext, ProjectLocation } from '../system/project.js';
import { loadConfig, type LoadedConfig } from '../workers/files/config.js';
import { contextOf, openProject } from '../workers/project.js';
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
  readonly location: ProjectLocation;
  /** @internal */
  readonly ledger: Ledger;
  /** @internal */
  readonly env: NodeJS.ProcessEnv;
  /** @internal */
  readonly say: (text: string) => void;
  private readonly warned = new Set<string>();

  constructor({ project = '.', env = process.env, say = () => {} }: HiveOptions = {}) {
    ({ location: this.location, ledger: this.ledger } = openProject(project, env));
    this.env = env;
    this.say = say;
  }

  /** The user's checkout. */
  get root(): string {
    return this.location.root;
  }

  /** The settings and the team as the files and this environment have them now. @internal */
  readConfig(): LoadedConfig {
    const config = loadConfig(this.location, this.env);
    for (const warning of config.warnings) if (!this.warned.has(warning) && this.warned.add(warning)) this.say(warning);
    return config;
  }

  /** The project as a new worker would see it. @internal */
  newContext(): ProjectContext {
    return contextOf(this.location, this.ledger, this.readConfig());
  }

  /** The project as its worker sees it, if one runs. @internal */
  context(): ProjectContext {
    const worker = runningWorker(this.location);
    return worker ? contextOf(this.location, this.ledger, worker.config) : this.newContext();
  }

  close(): void {
    this.ledger.close();
  }
}

export const openHive = (options?: HiveOptions): Hive => new Hive(options);
