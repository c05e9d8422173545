// Which commits of a repository's history the guard would have held, had each been an issue's work.
// Usage: npm run guard -- [REVISIONS [TEST_COMMAND [REPOSITORY]]]
import { execFileSync } from 'node:child_process';
import { wouldHold } from '../../../client/landing/guard.js';

const [revisions = 'HEAD', test_command = 'npm test', root = '.'] = process.argv.slice(2);
const log = ['log', '--reverse', '--no-merges', '--min-parents=1', '--format=%h %s', '--end-of-options', revisions];
const commits = execFileSync('git', log, { cwd: root, encoding: 'utf8' }).split('\n').filter(Boolean);

let held = 0;
for (const line of commits) {
  const [commit] = line.split(' ', 1) as [string];
  const concerns = await wouldHold(root, { test_command }, { base: `${commit}^`, commit });
  if (concerns.length === 0) continue;
  held++;
  console.log([line, ...concerns].join('\n  '));
}
console.log(`${held} of ${commits.length} commits would be held.`);
