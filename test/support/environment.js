// Jest loads every module afresh for each test file, which for hive and Temporal's SDK takes seconds.
// What a test loads through `importOnce` is loaded by Node itself, once for all the files that one jest worker runs.
import { TestEnvironment } from 'jest-environment-node';

export default class Environment extends TestEnvironment {
  async setup() {
    await super.setup();
    this.global.importOnce = (name) => import(name);
  }
}
