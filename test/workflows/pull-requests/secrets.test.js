import { forgeProject } from '../../support/forge-project.js';

test('a copied secret is in neither the title nor the body of a pull request, whoever wrote it there', async () => {
  const { shop, pullRequestOf } = await forgeProject({
    kind: 'github',
    repository: { approvals: 1, files: { '.gitignore': '.env\n' } },
    settings: { copy_files: ['.env'] },
    roles: { worker: 'touch work' },
  });
  shop.write('.env', 'API_TOKEN=tok-of-the-user\n');
  const id = await shop.create('', { title: 'Try tok-of-the-user', description: 'It refuses tok-of-the-user.' });
  await shop.run();
  const { title, body } = await pullRequestOf(id);
  expect([title, body]).toEqual(['Try [removed]', expect.stringContaining('It refuses [removed].')]);
  expect(body).not.toContain('tok-of');
});
