import type { Journal } from '../../store/journal';

/** Whether the person at the window has a session's desktop, and whether a run waits to get it back. */
export class Takeover {
  isOn = false;
  private runIsOwed = false;

  constructor(private readonly journal: Journal) {}

  begin({ interruptsRun }: { interruptsRun: boolean }): void {
    this.isOn = true;
    this.runIsOwed = interruptsRun;
    this.journal.append({ type: 'taken_over' });
  }

  /** A run that is asked for meanwhile starts when the desktop is handed back. */
  deferRun(): void {
    this.runIsOwed = true;
  }

  end(): { runIsOwed: boolean } {
    this.isOn = false;
    this.journal.append({ type: 'handed_back' });
    return { runIsOwed: this.runIsOwed };
  }
}
