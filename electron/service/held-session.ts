import { sameBudget } from '#shared/budget';
import { text } from '#shared/content';
import type { Activity } from '#shared/contract';
import { messageOf } from '#shared/errors';
import { findModel } from '#shared/models';
import { IDLE_MINUTES, type Settings } from '#shared/settings';
import { answerOpenCalls } from '../agent/batch';
import { runAgent } from '../agent/loop';
import type { Ending } from '../agent/run';
import { ImageCheckFailed } from '../sandbox/check-failed';
import { SandboxError } from '../sandbox/errors';
import type { Sandbox } from '../sandbox/sandbox';
import type { Home } from '../store/home';
import { type Command, Inbox } from '../store/inbox';
import type { Journal } from '../store/journal';
import { coalesce } from './coalesce';
import type { Keys } from './keys';
import { SessionDesktop } from './session-desktop';

const INBOX_POLL_MS = 100;

export interface Holder {
  home: Home;
  keys: Keys;
  loadSettings(): Promise<Settings>;
  onActivity(): void;
  onClosed(): void;
}

/** A session whose lock this process holds. It owns the session's run and its desktop. */
export class HeldSession {
  activity: Activity | null = null;
  /** Set once the session takes no more commands. */
  closing?: Promise<void>;

  private readonly desktop: SessionDesktop;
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

  /** Settles when the current run has ended. */
  get ending(): Promise<Ending> {
    return this.lastRun;
  }

  handle(command: Command, letter?: string): void {
    const { journal } = this;
    switch (command.type) {
      case 'send':
        if (letter && journal.hasLetter(letter)) return;
        journal.append({ type: 'message', from: 'user', parts: [text(command.text)], letter });
        this.ensureRunning();
        return;
      case 'resume':
        this.ensureRunning();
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
      await (keepSandbox ? this.desktop.keep() : this.desktop.remove());
    } finally {
      await this.journal.close();
      this.holder.onClosed();
    }
  }

  private takeOver(): void {
    if (this.takeover || !this.sandbox) return;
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
    this.stopper = stopper;
    // A run that was just stopped may still be winding up.
    this.lastRun = this.lastRun.then(async () => {
      clearTimeout(this.idleTimer);
      const ending = await this.runAndLog(stopper.signal).catch((error: unknown): Ending => {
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

  private async runAndLog(signal: AbortSignal): Promise<Ending> {
    this.journal.append({ type: 'run_started' });
    answerOpenCalls(this.journal);
    const ending = await this.run(signal).catch((error: unknown) => this.endingFor(error, signal));
    this.report(null);
    answerOpenCalls(this.journal);
    this.journal.append({ type: 'run_ended', ...ending });
    return ending;
  }

  private async run(signal: AbortSignal): Promise<Ending> {
    const { journal, holder } = this;
    const claude = holder.keys.claude();
    const { maxTurns, models } = await holder.loadSettings();
    const model = findModel(journal.conversation.next.envelope.setup.model, models);
    const sandbox = await this.desktop.open(this.report, signal);
    this.report(null);
    return runAgent({ journal, claude, sandbox, model, maxTurns, signal, onActivity: this.report });
  }

  private async endingFor(error: unknown, signal: AbortSignal): Promise<Ending> {
    if (signal.aborted) return { outcome: 'stopped', reason: this.takeover && 'You took over the desktop.' };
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
