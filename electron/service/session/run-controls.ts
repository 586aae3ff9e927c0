import { Allowance } from '../../agent/allowance';
import type { Ending } from '../../agent/run';
import type { Journal } from '../../store/journal';

/** The controls of one run, from a task or a follow-up to its ending: what stops it, and what it may use up. */
export class RunControls {
  /** How the run is to end, from Stop on, while it may still be winding up. */
  stoppedAs?: Ending;
  /** Whether it has its desktop, and so cannot go on if that is lost. */
  isAtWork = false;
  allowance?: Allowance;
  private readonly stopper = new AbortController();

  constructor(private readonly journal: Journal) {}

  get signal(): AbortSignal {
    return this.stopper.signal;
  }

  stop(ending: Ending = { outcome: 'stopped' }): void {
    this.stoppedAs ??= ending;
    this.stopper.abort();
  }

  /** A child draws on its parent's. */
  openAllowance(parents?: Allowance): Allowance {
    this.allowance = parents ?? new Allowance(() => this.journal.conversation.run.rules);
    return this.allowance;
  }
}
