// Three machines against one. All are processes on this one, so the agents only wait, as they do for a model.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { figure } from './figures.js';
import { HIVE, independent, Rig, medianOfRuns, WRITE_A_FILE } from './rig.js';

const TARGET = 2.5;

function startHost(home: Rig, name: string) {
  const cwd = join(home.folder, name);
  home.shell(`git clone -q -c user.name=Bench -c user.email=bench@example.invalid ../remote.git ../${name}`);
  return spawn(process.execPath, [HIVE, 'worker', '--name', name], {
    cwd,
    env: { ...home.env, HIVE_HOME: `${cwd}-home` },
    stdio: 'ignore',
  });
}

async function compare(home: Rig): Promise<void> {
  home.shell('git clone -q --bare . ../remote.git && git remote add origin ../remote.git');
  const work = () => home.land(independent(12));
  home.start();
  // One machine takes over a minute, and varies little.
  const one = work();
  const workers = ['second', 'third'].map((name) => startHost(home, name));
  try {
    while (home.hive('status').hosts.filter(({ online }) => online).length < workers.length) await sleep(200);
    const three = medianOfRuns(work);
    const verdict = `${(one / three).toFixed(2)}× as fast (target ${TARGET}×, ${one / three >= TARGET ? 'met' : 'MISSED'})`;
    figure(
      '12 issues of 10 s, 3 machines of 2 agents',
      `${three.toPrecision(3)} s against ${one.toPrecision(3)} s for one: ${verdict}`,
    );
  } finally {
    await Promise.all(workers.filter((worker) => worker.kill()).map((worker) => once(worker, 'exit')));
  }
}

export function hosts(): Promise<void> {
  return new Rig().use((keeper) => {
    const home = new Rig({
      agent_command: `sleep 10; ${WRITE_A_FILE}`,
      max_agents: 2,
      push_remote: 'origin',
      temporal_external: true,
    });
    home.env.TEMPORAL_ADDRESS = keeper.hive('start').temporal.address!;
    return home.use(compare);
  });
}
