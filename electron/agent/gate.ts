import { EventEmitter, once } from 'node:events';
import { type Phase, phaseAfter, type Trigger } from '#shared/app/run-machine';
import type { ToolCall } from '#shared/log/content';
import { isComputerCall, parseAction } from '#shared/tools/calls';
import type { Journal } from '../store/journal';

const HARMLESS = ['screenshot', 'zoom', 'cursor_position', 'wait', 'wait_for_agents', 'recall_image'];

function isHarmless(call: ToolCall): boolean {
  return HARMLESS.includes((isComputerCall(call) && parseAction(call).data?.action) || call.name);
}

/** A session's state machine, and where its runs wait for a person: while paused or taken over, and for leave to act. */
export class Gate {
  phase: Phase = 'resting';
  isTakenOver = false;
  private isWithinTurn = false;
  private interrupter = new AbortController();
  private readonly answers = new Map<string, boolean>();
  private readonly changes = new EventEmitter();

  constructor(private readonly journal: Journal) {}

  get isHeld(): boolean {
    return this.phase === 'paused' || this.isTakenOver;
  }

  /** Aborted when the turn in progress must give way to a person. */
  get interruption(): AbortSignal {
    return this.interrupter.signal;
  }

  start(): void {
    this.isWithinTurn = false;
    this.phase = phaseAfter(this.phase, 'start');
  }

  end(): void {
    this.phase = phaseAfter(this.phase, 'end');
  }

  /** To a reader, `run_started` clears whatever a crash left standing, so what does hold is said again. */
  logStart(): void {
    this.journal.append({ type: 'run_started' });
    if (this.phase === 'paused') this.journal.append({ type: 'paused' });
    if (this.isTakenOver) this.journal.append({ type: 'taken_over', keepsInput: true });
  }

  pause(): void {
    this.fire('pause');
  }

  resume(): void {
    this.fire('resume');
  }

  /** Lets through what is left of this turn, or else one more. */
  step(): void {
    this.fire(this.isWithinTurn ? 'stepWithinTurn' : 'stepBetweenTurns');
  }

  stall(): void {
    this.fire('stall');
  }

  takeOver({ interrupts }: { interrupts: boolean }): void {
    this.journal.append({ type: 'taken_over', keepsInput: true });
    this.isTakenOver = true;
    if (interrupts) this.interrupter.abort();
  }

  handBack(): void {
    this.journal.append({ type: 'handed_back' });
    this.isTakenOver = false;
    if (this.interruption.aborted) this.interrupter = new AbortController();
    this.notify();
  }

  answer(call: string, allowed: boolean): void {
    this.answers.set(call, allowed);
    this.notify();
  }

  /** Makes a waiting run look again, as after a change of the rules. */
  notify(): void {
    this.changes.emit('change');
  }

  async beforeTurn(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    this.isWithinTurn = false;
    this.fire('turnEnds');
    await this.whileHeld(signal);
    this.isWithinTurn = true;
    this.fire('turnBegins');
  }

  /** Whether the call may run. */
  async beforeAction(call: ToolCall, signal: AbortSignal): Promise<boolean> {
    await this.whileHeld(signal);
    const mustAsk = (): boolean => this.journal.conversation.run.rules.approve && !isHarmless(call);
    if (!mustAsk()) return true;
    this.answers.clear();
    this.journal.append({ type: 'approval_asked', call: call.id });
    await this.until(() => this.answers.has(call.id) || !mustAsk(), signal);
    return this.answers.get(call.id) ?? true;
  }

  whileHeld(signal: AbortSignal): Promise<void> {
    return this.until(() => !this.isHeld, signal);
  }

  private fire(trigger: Trigger): void {
    const phase = phaseAfter(this.phase, trigger);
    const isPaused = phase === 'paused';
    if (isPaused !== (this.phase === 'paused'))
      this.journal.append({ type: isPaused ? 'paused' : 'resumed' });
    this.phase = phase;
    this.notify();
  }

  private async until(isOpen: () => boolean, signal: AbortSignal): Promise<void> {
    while (!isOpen()) await once(this.changes, 'change', { signal });
    signal.throwIfAborted();
  }
}
