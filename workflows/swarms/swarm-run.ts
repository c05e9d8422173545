// What a board and a flock share: a round, in which every agent has one turn.
import { CancellationScope, defineQuery, isCancellation, setCurrentDetails, setHandler } from '@temporalio/workflow';
import type { RoundPosition } from '../../activities/swarms/index.js';
import { CHANGED, type Subject } from '../../domain/names.js';
import type { Round, SwarmKind, SwarmTurn } from '../../domain/swarms/swarm.js';
import { local } from '../activities.js';
import { askAgent, Superseded } from '../agents/ask-agent.js';
import { WakeSignal } from '../wake-signal.js';

/** The ledger knows which turns have ended, so a workflow that starts afresh repeats none. */
export class SwarmRun {
  private position?: RoundPosition;
  private readonly underWay = new Set<string>();
  private readonly wakeSignal = new WakeSignal();
  private readonly changes = new WakeSignal(CHANGED);
  private failure?: Error;

  constructor(
    private readonly kind: SwarmKind,
    private readonly subject: Subject,
  ) {
    setHandler(defineQuery('state'), () => this.position);
  }

  /** Resolves when every agent has had its turn in the present round. With nothing, if the swarm ends first. */
  async playRound(): Promise<Round | undefined> {
    try {
      for (;;) {
        const changed = this.changes.listen();
        if (this.failure) throw this.failure;
        this.position = await local.readSwarm(this.kind, this.subject.id);
        if (!this.position) return undefined;
        const { paused, left, due, deadline, ...round } = this.position;
        setCurrentDetails(`**${paused ? 'paused' : 'running'}** · round ${round.round} · ${left} to go`);
        if (left === 0 && this.underWay.size === 0) return round;
        for (const index of due) this.start({ ...round, index });
        await changed(left > 0 ? deadline : undefined, 'deadline');
      }
    } catch (error) {
      if (isCancellation(error)) await CancellationScope.nonCancellable(() => local.cancelSwarm(this.subject.id));
      throw error;
    }
  }

  private start(turn: SwarmTurn): void {
    const key = `${turn.launch} ${turn.index}`;
    if (this.underWay.has(key)) return;
    this.underWay.add(key);
    this.take(turn)
      .catch((error: Error) => {
        // A turn that is not due, as after a pause, is started again when it is.
        if (!(error instanceof Superseded)) this.failure = error;
      })
      .finally(() => {
        this.underWay.delete(key);
        this.changes.wake();
      });
  }

  private async take(turn: SwarmTurn): Promise<void> {
    const asker = { project: this.subject.project, wakeSignal: this.wakeSignal };
    const outcome = await askAgent(asker, { task: { kind: this.kind, ...turn } });
    if (outcome.kind === 'halted') await local.giveUpTurn(turn, outcome.reason);
  }
}
