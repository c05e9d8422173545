// Whether hive's own sandbox can work on this machine.
import { execa } from 'execa';
import which from 'which';
import { firstLine } from '../../domain/text.js';
import type { ProjectContext } from '../project.js';
import { viewOf } from './mounts.js';

const PACKAGES = { bwrap: 'bubblewrap', socat: 'socat' };

export async function whyNoSandbox(context: ProjectContext, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const lead = 'sandbox is "all", and';
  if (process.platform !== 'linux')
    return `${lead} that works only on Linux. Run hive in a Linux virtual machine, or set sandbox = true.`;
  const missing = Object.entries(PACKAGES).flatMap(([program, name]) =>
    which.sync(program, { path: env.PATH, nothrow: true }) ? [] : name,
  );
  if (missing.length > 0)
    return `${lead} it needs ${missing.join(' and ')}. Install that, as with \`apt install ${missing.join(' ')}\`.`;
  const options = { cwd: '/', env, extendEnv: false, reject: false, timeout: 20_000 };
  const { failed, stderr } = await execa('bwrap', [...viewOf(context, [], [], []).args, 'socat', '-V'], options);
  const fix =
    'Allow bubblewrap to make user namespaces, which containers and AppArmor may forbid, or set sandbox = false.';
  return failed ? `${lead} it cannot work here (${firstLine(stderr)}). ${fix}` : undefined;
}
