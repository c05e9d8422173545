import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';

/** forges/gitea-server.js starts it when a test first needs it. */
function stopGitea() {
  const file = join(process.env.TEST_ROOT, 'gitea', 'pid');
  try {
    if (existsSync(file)) process.kill(Number(readFileSync(file, 'utf8')), 'SIGKILL');
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

export default function tearDown() {
  stopGitea();
  globalThis.stopSharedServer();
  if (!process.env.KEEP_TEST_FILES) rmSync(process.env.TEST_ROOT, { recursive: true, force: true });
}
