import { join } from 'node:path';
import { homeProject, Host } from '../support/hosts.js';
import { put } from '../support/project.js';

test('an agent on a host reads an attachment that comes from its home in several parts', async () => {
  const home = homeProject({ inProcess: true });
  await home.create('raise occupied; await never');
  await home.hive('start');
  await Promise.all([home.raised('occupied'), new Host(home, 'far').start()]);
  const log = join(home.dir, 'long.log');
  put(log, `${'\n'.repeat(1_200_000)}the end\n`);
  await home.land('echo $MACHINE $(tail -c +1200001 .hive-attachments/1-long.log) > seen.txt', { attach: [log] });
  expect(home.git('--git-dir', home.remote, 'show', 'main:seen.txt')).toBe('far the end');
});
