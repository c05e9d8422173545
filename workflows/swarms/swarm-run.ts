// What a board and a flock share: a round, in which every agent has one turn.
import { CancellationScope, defineQuery, isCancellation, setCurrentDetails, setHandler } from '@temporalio/workflow';
import type { SwarmStand } from '../../activities/swarms/index.js';
import { CHANGED, type Subject } from '../../domain/names.js';
import type { Round, SwarmKind, Turn } from '../../domain/swarms/swarm.js';
import { home } from '../activities.js';
import { askAgent, Superseded } from '../agents/ask-agent.js';
import { Bell } from '../wake-signal.js';

/** The ledger knows which turns have ended, so a workflow that starts afresh repeats none. */
export class SwarmRun {
  private stand?: SwarmStand;
  private readonly underWay = new Set<string>();
  private readonly bell = new Bell();
  private readonly changes = new Bell(CHANGED);
  private mishap?: Error;

  constructor(
    private readonly kind: SwarmKind,
    private readonly subject: Subject,
  ) {
    setHandler(defineQuery('state'), () => this.stand);
  }

  /** Resolves when every agent has had its turn in the present round. With nothing, if the swarm ends first. */
  async playRound(): Promise<Round | undefined> {
    try {
      for (;;) {
        const changed = this.changes.listen();
        if (this.mishap) throw this.mishap;
        this.stand = await home.readSwarm(this.kind, this.subject.id);
        if (!this.stand) return undefined;
        const { paused, left, due, deadline, ...round } = this.stand;
        setCurrentDetails(`**${paused ? 'paused' : 'running'}** · round ${round.round} · ${left} to go`);
        if (left === 0 && this.underWay.size === 0) return round;
        for (const index of due) this.start({ ...round, index });
        await changed(left > 0 ? deadline : undefined, 'deadline');
      }
    } catch (error) {
      if (isCancellation(error)) await CancellationScope.nonCancellable(() => home.cancelSwarm(this.subject.id));
      throw error;
    }
  }

  private start(turn: Turn): void {
    const key = `${turn.launch} ${turn.index}`;
    if (this.underWay.has(key)) return;
    this.underWay.add(key);
    this.take(turn)
      .catch((error: Error) => {
        // A turn that is not due, as after a pause, is started again when it is.
        if (!(error instanceof Superseded)) this.mishap = error;
      })
      .finally(() => {
        this.underWay.delete(key);
        this.changes.ring();
      });
  }

  private async take(turn: Turn): Promise<void> {
    const asker = { project: this.subject.project, bell: this.bell };
    const outcome = await askAgent(asker, { task: { kind: this.kind, ...turn } });
    if (outcome.kind === 'halted') await home.giveUpTurn(turn, outcome.reason);
  }
}
