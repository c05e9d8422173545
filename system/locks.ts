const queues = new Map<string, Promise<unknown>>();

/** Runs `work` when all earlier work under the same name in this process has ended. */
export function exclusively<T>(name: string, work: () => Promise<T>): Promise<T> {
  const result = (queues.get(name) ?? Promise.resolve()).then(work);
  const turn = result.catch(() => {}).finally(() => queues.get(name) === turn && queues.delete(name));
  queues.set(name, turn);
  return result;
}
