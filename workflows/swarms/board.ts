import type { Subject } from '../../domain/names.js';
import { local } from '../activities.js';
import { SwarmRun } from './swarm-run.js';

/** Every agent is dispatched once. They find each other on the board, not through this workflow. */
export async function board(subject: Subject): Promise<void> {
  const swarm = new SwarmRun('board', subject);
  // A second pass is a new run under the same name, begun just as the first ended.
  for (let round; (round = await swarm.playRound());) await local.closeBoard(round);
}
