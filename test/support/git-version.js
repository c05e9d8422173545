// The tests run on the system's git. With TEST_GIT=newest they run on conda-forge's newest, and keep refs in a reftable.
export const isNewestGit = process.env.TEST_GIT === 'newest';

const { bin } = isNewestGit ? await (await import('./conda.js')).fromCondaForge('git>=2.56') : {};
if (isNewestGit && !bin) throw new Error('TEST_GIT=newest needs git from conda-forge.');
// For the tests that call a module directly.
if (bin) process.env.PATH = `${bin}:${process.env.PATH}`;

export const gitEnvironment = (PATH) =>
  bin ? { PATH: `${bin}:${PATH}`, GIT_DEFAULT_REF_FORMAT: 'reftable' } : { PATH };
