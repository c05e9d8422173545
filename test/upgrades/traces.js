// Keeps the paths and the name of the recording machine out of the fixtures.
import { hostname, tmpdir } from 'node:os';
import { historyToJSON } from '@temporalio/common/proto-utils';
import { packageRoot } from './fixtures.js';

export async function savedHistory(handle) {
  const anonymous = (text) => text.replaceAll(process.env.TEST_ROOT, '').replaceAll(`@${hostname()}`, '@example');
  const history = JSON.parse(historyToJSON(await handle.fetchHistory()), (key, value) => {
    if (typeof value !== 'string') return value;
    return key === 'data' ? btoa(anonymous(atob(value))) : anonymous(value);
  });
  return Buffer.from(JSON.stringify(history));
}

/** What a fixture gives away of the machine that recorded it, also inside its payloads. */
export function tracesIn(bytes) {
  const text = bytes.toString('latin1');
  const payloads = [...text.matchAll(/"data": ?"([\w+/=]+)"/g)].map(([, data]) => Buffer.from(data, 'base64'));
  const all = [text, ...payloads].join('\n');
  return [packageRoot, `${tmpdir()}/`, process.env.TEST_ROOT, `@${hostname()}`].filter((trace) => all.includes(trace));
}
