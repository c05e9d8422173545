import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { forgeProject } from '../../support/forge-project.js';

test('init and doctor find a protected main, and name what to set without a token, with a wrong one, or with no forge', async () => {
  const { shop, forge } = await forgeProject({ kind: 'gitlab', repository: { approvals: 1 } });
  shop.git('remote', 'set-url', 'origin', forge.proxiedCloneUrl);
  rmSync(join(shop.root, '.hive.toml'));
  // Doctor runs the agent programs that it finds.
  Object.assign(shop.env, { HIVE_CLAUDE_CMD: 'no-claude-in-tests', HIVE_CODEX_CMD: 'no-codex-in-tests' });
  const init = async (env) => (await shop.command(['init', '--force'], { env })).stdout;
  async function doctor(env) {
    const { checks } = JSON.parse((await shop.command(['--json', 'doctor'], { env })).stdout);
    const { status, detail } = checks.find(({ name }) => name === 'forge');
    return `${status}: ${detail}`;
  }
  const [none, wrong] = [{ GITLAB_TOKEN: '' }, { GITLAB_TOKEN: 'wrong' }];

  expect(await init(none)).toMatch(/There is no token for .* Set GITLAB_TOKEN[^]*Work lands on your own branch/);
  expect(await doctor(none)).toMatch(/^ok: not used.* Set GITLAB_TOKEN/);
  expect(await doctor()).toMatch(/^warning: .*main is protected.* Set `landing = "pull-request"`/);

  expect(await init()).toMatch(/GitLab, as hive\. main is protected[^]*Work lands through pull requests/);
  expect(await doctor()).toMatch(/^ok: GitLab, as hive/);
  expect(await doctor(wrong)).toMatch(/^failed: .* does not accept the token in GITLAB_TOKEN/);
  shop.git('remote', 'set-url', 'origin', shop.dir);
  expect(await doctor()).toMatch(/^failed: The remote .* is not on a forge/);
});
