// The steps that hive takes in git, one at a time, with no worker. The test does what an agent would.
import { gitProject } from './git-project.js';
import { inProcess, output } from './project.js';

await inProcess.useGitShells();

const signal = new AbortController().signal;

export function gitSteps(options) {
  const shop = gitProject(options);
  const warnings = [];
  let count = 0;

  /** Calls a function with the project's context, as it is now. */
  async function step(work) {
    const scope = { process: { env: shop.env }, console: { warn: (text) => warnings.push(text) } };
    return inProcess.inScope(scope, async () => {
      const hive = inProcess.library.openHive({ project: shop.root, env: shop.env });
      const context = hive.newContext();
      hive.close();
      return work(context, inProcess.openRepository(context));
    });
  }

  /** A new issue's worktree, in which the script has run. */
  async function open(script = '', issue = `h-${++count}`) {
    const name = `${issue}-1`;
    const { worktree } = await step((context) => inProcess.openWorktree(context, name));
    const sh = (script) => output('sh', ['-ec', script], { cwd: worktree.path, env: { ...shop.env, ROOT: shop.root } });
    sh(script);
    return {
      ...{ issue, name, sh, worktree, path: worktree.path },
      commit: (message) =>
        step((context) => inProcess.commitWork(context, worktree, { issue, title: 'Work', message })),
      catchUp: () => step((context) => inProcess.catchUp(context, worktree, {})),
      checkpoint: () => step((context) => inProcess.checkpoint(context, worktree)),
      retire: ({ commit }) => step((_, repository) => repository.retireWorktrees(issue, { name, commit })),
    };
  }

  /** The end of the output if the tests fail. Without work, they run on the target. */
  async function gate({ commit, base } = { commit: shop.git('rev-parse', 'main') }) {
    const trial = { commit, base: base ?? commit, issues: [] };
    return (await step((_, repository) => repository.test(trial, signal))).failure;
  }

  const commit = async (script) => (await open(script)).commit();
  const move = ({ base, commit }) => step((_, repository) => repository.branch('main').move(base, commit));
  return { shop, warnings, step, open, commit, gate, move };
}
