import { AsyncLocalStorage } from 'node:async_hooks';
import { TestEnvironment } from 'jest-environment-node';

/**
 * Jest makes new storages for each test file, and never disables them. Node copies every one of them to every promise,
 * which makes the last files of a run several times slower than the first.
 */
const storages = new Set();
const { run } = AsyncLocalStorage.prototype;
AsyncLocalStorage.prototype.run = function (...args) {
  storages.add(this);
  return run.apply(this, args);
};

export default class Environment extends TestEnvironment {
  async setup() {
    await super.setup();
    // Jest loads every module afresh for each test file, which for hive and Temporal's SDK takes seconds.
    // What a test loads through this is loaded by Node itself, once for all the files that one jest worker runs.
    this.global.importOnce = (name) => import(name);
  }

  async teardown() {
    for (const storage of storages) storage.disable();
    storages.clear();
    await super.teardown();
  }
}
