import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { gitProject } from '../../support/git-project.js';
import { modelProject, succeed } from '../../support/model-project.js';
import { mcp, say, shell } from '../../support/model.js';
import { inSandbox } from '../../support/sandbox.js';

for (const backend of ['claude', 'codex']) {
  inSandbox(`the real ${backend} uses hive's tools, resumes and lands an issue inside the sandbox`, async () => {
    // The address is that of the tests' own Temporal server.
    const temporal = `socat -u /dev/null TCP:${process.env.TEST_TEMPORAL} && echo open > temporal || echo closed > temporal`;
    const { shop, model } = await modelProject(
      [
        mcp('memory_store', { content: 'Greetings live in text files.' }),
        shell(`touch "$HIVE_PROJECT_DIR/planted"; ${temporal}`),
        mcp('ask_question', { question: 'Which language?' }),
        say('I shall wait by the gate.'),
        succeed('echo Hola > hello.txt && git add -A && git commit -qm "Greet in Spanish"'),
      ],
      { settings: { backend, sandbox: 'all', check_command: 'test -s hello.txt' } },
    );
    const id = await shop.create();
    await shop.hive('start');
    await shop.asks('Which language?');
    await shop.hive('tell', id, 'Spanish, please.');
    await shop.reaches(id, 'finalized');

    expect(model.requests[4].text).toMatch(/I shall wait by the gate[^]*Spanish, please/);
    expect(shop.git('show', '--format=%s by %cn', '--name-only')).toBe(
      'Greet in Spanish by Tester\n\nhello.txt\ntemporal',
    );
    expect(shop.read('temporal')).toBe('closed\n');
    expect(existsSync(join(shop.root, 'planted'))).toBe(false);
    expect(await shop.hive('notes', 'greeting')).toMatchObject([{ issue: id }]);
    expect(JSON.stringify(await shop.events('sandbox_denied', id))).toContain(`writing ${shop.root}/planted. To allow`);
  });
}

inSandbox("a board's agents post from inside the sandbox, and write only in its folder", async () => {
  const agent_command = 'cat > /dev/null; touch "$HIVE_PROJECT_DIR/planted"; hive board post Hello && touch made';
  const shop = gitProject({ settings: { sandbox: 'all', agent_command } });
  const board = JSON.stringify(await shop.hive('board', 'run', 'Greet', '--agents', '1'));
  expect(board).toContain('made');
  expect(board).toContain('Hello');
  expect(existsSync(join(shop.root, 'planted'))).toBe(false);
});
