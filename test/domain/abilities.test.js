import { versionWarning } from '../../domain/agents/abilities.js';

test.each([
  ['codex', 'codex-cli 0.99.0', true],
  ['codex', 'codex-cli 0.150.0', false],
  ['codex', 'codex-cli 1.0.0-alpha.2', false],
  ['claude', '2.1.122 (Claude Code)', true],
  ['claude', '2.1.358 (Claude Code)', false],
  ['claude', 'a wrapper', false],
])('%s, which prints "%s", is too old: %s', (backend, printed, isOld) => {
  expect(versionWarning(backend, printed)).toEqual(isOld ? expect.stringContaining('Update it') : undefined);
});
