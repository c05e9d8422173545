import getPort from 'get-port';

const lent = new Set<number>();

/** Lends a free port as `HIVE_PORT`. No other run of this worker gets it meanwhile, even if nothing listens on it. */
export async function withPort<T>(work: (env: { HIVE_PORT: string }) => Promise<T>): Promise<T> {
  const port = await getPort({ host: '127.0.0.1', exclude: lent });
  lent.add(port);
  try {
    return await work({ HIVE_PORT: String(port) });
  } finally {
    lent.delete(port);
  }
}
