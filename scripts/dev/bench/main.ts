// `npm run bench [-- NAME…]`. docs/performance.md has the method.
import { cpus, totalmem } from 'node:os';
import * as commands from './commands.js';
import * as footprint from './footprint.js';
import { hosts } from './hosts.js';
import * as throughput from './throughput.js';

const benchmarks = new Map<string, () => void | Promise<void>>(
  Object.entries({ ...throughput, ...commands, ...footprint, hosts }),
);
const asked = process.argv.length > 2 ? process.argv.slice(2) : [...benchmarks.keys()];

const unknown = asked.find((name) => !benchmarks.has(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from ${[...benchmarks.keys()].join(', ')}.`);
  process.exit(2);
}
console.log(
  `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.versions.node}`,
);
for (const name of asked) await benchmarks.get(name)!();
