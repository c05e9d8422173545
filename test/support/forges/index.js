// Forges for tests: a real Gitea, and stand-ins for GitHub and GitLab. repository.js says what a test can do with one.
import { gitea } from './gitea-server.js';
import * as repositories from './repository.js';

/** `test` and `describe`, but they skip and say why where Gitea cannot be installed. */
export const { test: testOnGitea, describe: describeOnGitea } = gitea;

/** Calls `define` with each kind of forge, in a `describe` of its own. */
export function describeEachForge(define) {
  describeOnGitea('on Gitea', () => define('gitea'));
  describe("on GitHub's stand-in", () => define('github'));
  describe("on GitLab's stand-in", () => define('gitlab'));
}

const made = [];
afterAll(() => {
  for (const repository of made) repository.stop();
  expect(made.flatMap(({ forge }) => forge.violations ?? [])).toEqual([]);
});

/** It lasts until the test file ends. */
export async function makeRepository(kind = 'gitea', options = {}) {
  const repository = await repositories.makeRepository(kind, options);
  made.push(repository);
  return repository;
}
