import type { Subject } from '../../domain/names.js';
import { local } from '../activities.js';
import { continueIfLong } from '../wake-signal.js';
import { SwarmRun } from './swarm-run.js';

/** Round after round of fresh agents, until the flock converges or reaches a limit. */
export async function flock(subject: Subject): Promise<void> {
  const swarm = new SwarmRun('flock', subject);
  for (let round; (round = await swarm.playRound());) {
    await local.judgeRound(round);
    await continueIfLong(subject);
  }
}
