import { sameBudget } from '#shared/budget';
import { text } from '#shared/content';
import type { Activity } from '#shared/contract';
import { messageOf } from '#shared/errors';
import { modelOf } from '#shared/models';
import type { Rules } from '#shared/rules';
import { IDLE_MINUTES } from '#shared/settings';
import { Allowance } from '../agent/allowance';
import { answerOpenCalls } from '../agent/batch';
import { Gate } from '../agent/gate';
import { runAgent } from '../agent/loop';
import { type Ending, Halt } from '../agent/run';
import { ImageCheckFailed } from '../sandbox/check-failed';
import { SandboxError } from '../sandbox/errors';
import type { Sandbox } from '../sandbox/sandbox';
import type { Home } from '../store/home';
import { type Command, Inbox } from '../store/inbox';
import type { Journal } from '../store/journal';
import { loadSettings } from '../store/settings';
import { coalesce } from './coalesce';
import type { Keys } from './keys';
import { SessionDesktop } from './session-desktop';
import { SessionFamily } from './session-family';
import type { Sessions } from './sessions';

const INBOX_POLL_MS = 100;

export interface Holder {
  home: Home;
  keys: Keys;
  sessions: Sessions;
  /** Readies a new session's desktop before its first request. */
  prepare?(sandbox: Sandbox, signal: AbortSignal): Promise<void>;
  borrowed?: Sandbox;
  onActivity(): void;
  onClosed(): void;
}

/** A session whose lock this process holds. It owns the session's run and its desktop. */
export class HeldSession {
  activity: Activity | null = null;
  /** Set once the session takes no more commands. */
  closing?: Promise<void>;

  readonly family: SessionFamily;

  private readonly desktop: SessionDesktop;
  private gate: Gate;
  /** The current run's, which its children share. */
  private allowance?: Allowance;
  private stopper?: AbortController;
  private lastRun: Promise<Ending> = Promise.resolve({ outcome: 'finished' });
  /** Set while the person at the window has the desktop. */
  private takeover?: { thenRun: boolean };
  private idleTimer?: NodeJS.Timeout;
  private readonly inboxTimer: NodeJS.Timeout;

  constructor(
    readonly journal: Journal,
    private readonly holder: Holder,
  ) {
    this.desktop = new SessionDesktop(journal, holder.home, () => {
      this.handBack();
      this.closeIfUnused();
    });
    if (holder.borrowed) this.desktop.borrow(holder.borrowed);
    this.family = new SessionFamily(holder.sessions, this);
    this.gate = new Gate(journal);
    this.inboxTimer = setInterval(() => this.readInbox().catch(console.error), INBOX_POLL_MS);
  }

  /** Takes the commands that other processes have posted. */
  readonly readInbox = coalesce(() =>
    new Inbox(this.journal.folder).drain((command, letter) => {
      if (!this.closing) this.handle(command, letter);
      return !this.closing || command.type === 'close';
    }),
  );

  get sandbox(): Sandbox | undefined {
    return this.desktop.sandbox;
  }

  get isRunning(): boolean {
    return this.stopper !== undefined;
  }

  /** Settles when the current run has ended. */
  get ending(): Promise<Ending> {
    return this.lastRun;
  }

  handle(command: Command, letter?: string): void {
    const { journal } = this;
    switch (command.type) {
      case 'send':
      case 'tell':
        if (letter && journal.hasLetter(letter)) return;
        journal.append({
          type: 'message',
          from: command.from ?? 'user',
          parts: [text(command.text)],
          letter,
        });
        if (command.type === 'send') this.ensureRunning();
        return;
      case 'summarise':
        journal.append({ type: 'summary_requested' });
        this.ensureRunning();
        return;
      case 'resume':
      case 'pause':
      case 'step':
        this.pace(command.type);
        return;
      case 'approve':
        this.gate.answer(command.call, command.allowed);
        return;
      case 'rules':
        this.changeRules(command.rules);
        return;
      case 'rename':
        journal.append({ type: 'renamed', title: command.title });
        return;
      case 'budget':
        if (!sameBudget(command.budget, journal.conversation.budget)) journal.append(command);
        return;
      case 'stop':
        this.stopper?.abort();
        return;
      case 'take_over':
        this.takeOver();
        return;
      case 'hand_back':
        this.handBack();
        return;
      case 'close':
        this.close().catch(console.error);
        return;
    }
  }

  /** With nothing running and no desktop to keep, there is no reason to hold the lock. */
  closeIfUnused(): void {
    if (!this.stopper && !this.sandbox) this.handle({ type: 'close' });
  }

  close({ keepSandbox = false } = {}): Promise<void> {
    this.closing ??= this.shutDown(keepSandbox);
    return this.closing;
  }

  private async shutDown(keepSandbox: boolean): Promise<void> {
    clearInterval(this.inboxTimer);
    this.stopper?.abort();
    await this.lastRun;
    clearTimeout(this.idleTimer);
    try {
      await Promise.allSettled(this.family.children.map((child) => child.close()));
      await (keepSandbox ? this.desktop.keep() : this.desktop.remove());
    } finally {
      await this.journal.close();
      this.holder.onClosed();
    }
  }

  private changeRules(rules: Partial<Rules>): void {
    const { approve } = rules;
    this.journal.append({ type: 'rules', rules });
    this.gate.notify();
    if (approve !== undefined) for (const child of this.family.children) child.changeRules({ approve });
  }

  /** A child that its parent starts is held back, and asks, just as the parent is and does. */
  private followParent(gate: Gate): void {
    const { parent } = this.family;
    if (!parent?.isRunning) return;
    const { approve } = parent.journal.conversation.rules;
    if (approve !== this.journal.conversation.rules.approve) this.changeRules({ approve });
    if (!parent.gate.isFree) gate.pause();
  }

  /** Running children pause and go on with their parent. */
  private pace(order: 'resume' | 'pause' | 'step'): void {
    if (order !== 'pause') this.ensureRunning();
    if (this.isRunning) this.gate[order]();
    for (const child of this.family.children) if (child.isRunning) child.pace(order);
  }

  private takeOver(): void {
    if (this.takeover || !this.sandbox) return;
    const { parent } = this.family;
    // A borrowed desktop is taken from its owner, or the owner would go on working in it.
    if (parent?.sandbox === this.sandbox) {
      parent.takeOver();
      return;
    }
    this.takeover = { thenRun: this.stopper?.signal.aborted === false };
    this.stopper?.abort();
    clearTimeout(this.idleTimer);
    this.journal.append({ type: 'taken_over' });
  }

  private handBack(): void {
    const { takeover } = this;
    if (!takeover) return;
    this.takeover = undefined;
    this.journal.append({ type: 'handed_back' });
    if (takeover.thenRun) this.ensureRunning();
    else if (!this.stopper) this.becomeIdle();
  }

  private ensureRunning(): void {
    if (this.takeover) {
      this.takeover.thenRun = true;
      return;
    }
    if (this.stopper && !this.stopper.signal.aborted) return;
    const stopper = new AbortController();
    const gate = new Gate(this.journal);
    this.stopper = stopper;
    this.gate = gate;
    // A run that was just stopped may still be winding up.
    this.lastRun = this.lastRun.then(async () => {
      clearTimeout(this.idleTimer);
      const ending = await this.runAndLog(gate, stopper.signal).catch((error: unknown): Ending => {
        return { outcome: 'failed', reason: `The session's log cannot be written: ${messageOf(error)}` };
      });
      if (this.stopper === stopper) this.becomeIdle();
      return ending;
    });
  }

  private becomeIdle(): void {
    this.stopper = undefined;
    if (!this.takeover)
      this.idleTimer = setTimeout(() => this.handle({ type: 'close' }), IDLE_MINUTES * 60_000);
    this.closeIfUnused();
  }

  private async runAndLog(gate: Gate, signal: AbortSignal): Promise<Ending> {
    const { journal, family } = this;
    journal.append({ type: 'run_started' });
    this.followParent(gate);
    answerOpenCalls(journal);
    const ending = await this.run(gate, signal).catch((error: unknown) => this.endingFor(error, signal));
    this.report(null);
    // Awaited only when there are any, so that no message can slip in between the last check and the end.
    if (family.children.some((child) => child.isRunning)) await family.stopChildren();
    this.allowance = undefined;
    answerOpenCalls(journal);
    journal.append({ type: 'run_ended', outcome: ending.outcome, reason: ending.reason });
    family.report(ending).catch(console.error);
    return ending;
  }

  private async run(gate: Gate, signal: AbortSignal): Promise<Ending> {
    const { journal, holder } = this;
    const { conversation } = journal;
    const claude = holder.keys.claude(conversation.next.envelope.setup);
    const model = modelOf(conversation.next.envelope.setup, (await loadSettings(holder.home)).models);
    const sandbox = await this.desktop.open(this.report, signal);
    if (conversation.turns.length === 0) await holder.prepare?.(sandbox, signal);
    this.report(null);
    const allowance = this.family.parent?.allowance ?? new Allowance(() => conversation.rules);
    const family = conversation.rules.agents ? this.family : undefined;
    this.allowance = allowance;
    return runAgent({
      journal,
      claude,
      sandbox,
      model,
      allowance,
      gate,
      family,
      signal,
      onActivity: this.report,
    });
  }

  private async endingFor(error: unknown, signal: AbortSignal): Promise<Ending> {
    if (signal.aborted) return { outcome: 'stopped', reason: this.takeover && 'You took over the desktop.' };
    if (error instanceof Halt) return error.ending;
    if (error instanceof ImageCheckFailed)
      this.journal.append({ type: 'image_checked', report: error.report });
    // The desktop is beyond use, so continuing should get a new one.
    if (error instanceof SandboxError) await this.desktop.remove().catch(() => {});
    return { outcome: 'failed', reason: messageOf(error) };
  }

  private readonly report = (activity: Activity | null): void => {
    this.activity = activity;
    this.holder.onActivity();
  };
}
