// Gives each command and worker that runs in this process an environment, an output and an exit code of its own.
// In the bundle, every use of the globals `process` and `console` goes to the two that are exported here.
import { AsyncLocalStorage } from 'node:async_hooks';
import realConsole from 'node:console';
import realProcess from 'node:process';

const scopes = new AsyncLocalStorage();

/** Outside any scope the environment is empty, so that this process's own never reaches an agent or git. */
export const currentScope = () => scopes.getStore() ?? { process: { env: {} } };

/** `scope.process` and `scope.console` hold the properties that differ from the real ones. */
export const inScope = (scope, work) => scopes.run(scope, work);

function scoped(name, real) {
  const holder = (key) => (key in (currentScope()[name] ?? {}) ? currentScope()[name] : real);
  return new Proxy(
    {},
    { get: (_, key) => holder(key)[key], set: (_, key, value) => Reflect.set(holder(key), key, value) },
  );
}

const [scopedProcess, scopedConsole] = [scoped('process', realProcess), scoped('console', realConsole)];
export { scopedConsole as console, scopedProcess as process };
