import { statSync } from 'node:fs';
import { type HandCall, readInput } from '#shared/app/by-hand';
import type { Activity } from '#shared/app/contract';
import { may, type Order, type Standing } from '#shared/app/run-machine';
import { IDLE_MINUTES } from '#shared/app/settings';
import { InputError, messageOf } from '#shared/errors';
import { text } from '#shared/log/content';
import { sameBudget } from '#shared/log/options';
import type { Rules } from '#shared/log/rules';
import type { Allowance } from '../../agent/allowance';
import { answerOpenCalls } from '../../agent/calls';
import { Gate } from '../../agent/gate';
import type { Ending } from '../../agent/run';
import { SandboxError } from '../../sandbox/errors';
import type { Sandbox } from '../../sandbox/sandbox';
import { type Command, Inbox } from '../../store/inbox';
import type { Journal } from '../../store/journal';
import { logPath } from '../../store/log-reader';
import { coalesce } from '../coalesce';
import { startPolling } from '../polling';
import { SessionDesktop } from './desktop';
import { type Registry, SessionFamily } from './family';
import { RunControls } from './run-controls';
import type { Supplier } from './supplying';
import { type Provisions, SessionWork } from './work';

const DELETED: Ending = {
  outcome: 'failed',
  reason: "The session's folder was deleted, so the run has stopped. Start a new session.",
};
const DESKTOP_LOST =
  'The sandbox stopped answering. Check that its engine is running, then continue the session: its history is kept.';
const BUSY = 'The desktop is still opening, or busy with a call. Wait for that, or press Stop.';
const HAS_TASK = 'Calls by hand are for a desktop that has no task. Open one from New session.';
const NO_CONDITION =
  'This session has no condition to judge. Give one with: afterimage resume SESSION --judge-again --judge TEXT';

export interface Holder extends Provisions {
  sessions: Registry<HeldSession>;
  borrowed?: Sandbox;
  onActivity(): void;
  onClosed(): void;
}

export interface Closing {
  /** Leaves the desktop running. */
  keepSandbox?: boolean;
  /** Only stops a desktop that holds the files of an earlier run. */
  spareRevived?: boolean;
}

/** A session whose lock this process holds. It owns the session's run and its desktop. */
export class HeldSession {
  activity: Activity | null = null;
  /** Set once the session takes no more commands. */
  closing?: Promise<void>;

  readonly family: SessionFamily<HeldSession>;
  readonly gate: Gate;

  private readonly desktop: SessionDesktop;
  private readonly work: SessionWork;
  /** Set from the order to run until the run has wound up. */
  private run?: RunControls;
  private lastRun: Promise<Ending> = Promise.resolve({ outcome: 'finished' });
  private idleTimer?: NodeJS.Timeout;
  private readonly stopPolling: () => void;

  constructor(
    readonly journal: Journal,
    private readonly holder: Holder,
  ) {
    this.desktop = new SessionDesktop(journal, holder.home, {
      onLost: () => this.loseDesktop(),
      onFull: (reason) => this.run?.stop({ outcome: 'limit', reason }),
      onActivity: (activity) => this.report(activity),
    });
    if (holder.borrowed) this.desktop.borrow(holder.borrowed);
    this.family = new SessionFamily<HeldSession>(holder.sessions, this);
    this.gate = new Gate(journal);
    this.work = new SessionWork(this, this.desktop, holder, this.report);
    this.stopPolling = startPolling(() => this.poll().catch(console.error));
  }

  /** Takes the commands that other processes have sent. */
  readonly readInbox = coalesce(() =>
    new Inbox(this.journal.folder).drain((command, letter) => {
      // A task waits in the inbox until the desktop is free.
      if (command.type === 'send' && this.standing.awaitsTask && this.run) return false;
      if (!this.closing) this.handle(command, letter);
      return !this.closing || command.type === 'close';
    }),
  );

  get sandbox(): Sandbox | undefined {
    return this.desktop.sandbox;
  }

  get supplier(): Supplier | undefined {
    return this.desktop.supplier;
  }

  get isRunning(): boolean {
    return this.run !== undefined;
  }

  /** Settles when the current run has ended. */
  get ending(): Promise<Ending> {
    return this.lastRun;
  }

  /** Aborted when the current run is told to stop. */
  get stopping(): AbortSignal | undefined {
    return this.run?.signal;
  }

  get isDeleted(): boolean {
    try {
      return !statSync(logPath(this.journal.folder), { throwIfNoEntry: false });
    } catch {
      // A folder that cannot be read just now is still there.
      return false;
    }
  }

  get allowance(): Allowance | undefined {
    return this.run?.allowance;
  }

  /** A run that was just stopped counts as ended, though it may still be winding up. */
  private get standing(): Standing {
    return {
      state: this.run && !this.run.stoppedAs ? 'running' : 'idle',
      paused: this.gate.phase === 'paused',
      takenOver: this.gate.isTakenOver,
      hasDesktop: this.sandbox !== undefined,
      replay: this.journal.header.replay,
      awaitsTask: this.journal.conversation.run.awaitsTask,
    };
  }

  /** Starts a run, unless one is going on. */
  start(work: (run: RunControls) => Promise<Ending> = (run) => this.work.carryOn(run)): void {
    if (this.standing.state === 'running') return;
    const run = new RunControls(this.journal);
    this.run = run;
    this.gate.start();
    this.lastRun = this.lastRun.then(async () => {
      clearTimeout(this.idleTimer);
      const ending = await this.runAndLog(run, work).catch((error: unknown): Ending => {
        if (this.isDeleted) return DELETED;
        return { outcome: 'failed', reason: `The session's log cannot be written: ${messageOf(error)}` };
      });
      if (this.run === run) this.becomeIdle();
      return ending;
    });
  }

  handle(command: Command, letter?: string): void {
    const { journal } = this;
    switch (command.type) {
      case 'send':
      case 'tell':
        if (letter && journal.hasLetter(letter)) return;
        if (command.type === 'send' && this.standing.awaitsTask) this.takeTask(command.text);
        journal.append({
          type: 'message',
          from: command.from ?? 'user',
          parts: [...((command.type === 'send' && command.images) || []), text(command.text)],
          letter,
        });
        if (command.type === 'send' && !journal.header.replay) this.start();
        return;
      case 'approve':
        this.gate.answer(command.call, command.allowed);
        return;
      case 'rules':
        this.changeRules(command.rules);
        return;
      case 'allow':
        this.owner.allow(command.host);
        return;
      case 'rename':
        journal.append({ type: 'renamed', title: command.title });
        return;
      case 'budget': {
        const budget = { ...journal.conversation.budget, ...command.budget };
        if (!sameBudget(budget, journal.conversation.budget)) journal.append({ type: 'budget', budget });
        return;
      }
      default:
        // An order that comes a moment too late, as Pause does after the last reply, is no error.
        if (may(this.standing, command.type)) this.obey(command.type);
    }
  }

  callByHand(call: HandCall): void {
    if (!may(this.standing, 'call')) throw new InputError(this.standing.awaitsTask ? BUSY : HAS_TASK);
    const input = readInput(call);
    this.start((run) => this.work.call(run, call.tool, input));
  }

  /** With nothing running and no desktop to keep, there is no reason to hold the lock. */
  closeIfUnused(): void {
    if (!this.run && !this.sandbox) this.handle({ type: 'close' });
  }

  close(options: Closing = {}): Promise<void> {
    this.closing ??= this.shutDown(options);
    return this.closing;
  }

  private async shutDown({ keepSandbox, spareRevived }: Closing): Promise<void> {
    this.stopPolling();
    this.run?.stop();
    await this.lastRun;
    clearTimeout(this.idleTimer);
    try {
      await Promise.allSettled(this.family.children.map((child) => child.close()));
      if (keepSandbox) await this.desktop.keep();
      else if (spareRevived && this.desktop.isRevived) await this.desktop.stop();
      else await this.desktop.remove();
    } catch (error) {
      // The desktop has gone, and there is no log to say so in.
      if (error instanceof SandboxError || !this.isDeleted) throw error;
    } finally {
      await this.journal.close();
      this.holder.onClosed();
    }
  }

  /** A deleted session closes only once its run has ended, so that whoever waits for that may keep the desktop. */
  private async poll(): Promise<void> {
    if (!this.isDeleted) await this.readInbox();
    else if (this.run) this.run.stop(DELETED);
    else await this.close();
  }

  private obey(order: Order): void {
    switch (order) {
      case 'summarise':
        this.journal.append({ type: 'summary_requested' });
        this.start();
        return;
      case 'judge':
        if (!this.journal.conversation.run.rules.judge) throw new InputError(NO_CONDITION);
        this.start((run) => this.work.judge(run));
        return;
      case 'resume':
      case 'pause':
      case 'step':
        this.start();
        this.pace(order);
        return;
      case 'stop':
        this.run?.stop();
        return;
      case 'take_over':
      case 'hand_back':
        this.owner.setTakenOver(order === 'take_over');
        return;
      case 'close':
        this.close().catch(console.error);
        return;
    }
  }

  private allow(host: string): void {
    this.desktop.network.allow(host);
    for (const child of this.family.children) child.allow(host);
  }

  /** Even a run that is only winding up may still log a call by hand, which must not follow the task. */
  private takeTask(task: string): void {
    if (this.run) throw new InputError(BUSY);
    // A crash may have left one open.
    this.answerOpenCalls();
    this.setTakenOver(false);
    this.journal.append({ type: 'task_given', task });
  }

  private changeRules(rules: Partial<Rules>): void {
    const { approve } = rules;
    this.journal.append({ type: 'rules', rules });
    this.gate.notify();
    if (approve !== undefined) for (const child of this.family.children) child.changeRules({ approve });
  }

  /** A child that its parent starts is held back, and asks, just as the parent is and does. */
  private followParent(): void {
    const { parent, lender } = this.family;
    if (!parent?.run) return;
    const { approve } = parent.journal.conversation.run.rules;
    if (approve !== this.journal.conversation.run.rules.approve) this.changeRules({ approve });
    if (parent.gate.phase !== 'running') this.gate.pause();
    if (lender?.gate.isTakenOver) this.setTakenOver(true);
  }

  /** Running children pause and go on with their parent. */
  private pace(order: 'resume' | 'pause' | 'step'): void {
    this.gate[order]();
    for (const child of this.family.children) child.pace(order);
  }

  /** The session whose desktop this one works on. */
  private get owner(): HeldSession {
    return this.family.lender?.owner ?? this;
  }

  /** A desktop is taken from, and handed back to, every session that shares it. */
  private setTakenOver(isOn: boolean): void {
    if (isOn === this.gate.isTakenOver || this.closing) return;
    // A lender only waits, and must go on waiting for its child.
    if (isOn) this.gate.takeOver({ interrupts: !this.family.isLending });
    else this.gate.handBack();
    for (const child of this.family.borrowers) child.setTakenOver(isOn);
    if (!this.run) this.closeWhenIdle();
  }

  /** Even a paused run ends, so that the next message or Continue gets a desktop again. */
  private loseDesktop(): void {
    if (this.run?.isAtWork)
      this.run.stop({ outcome: 'failed', reason: DESKTOP_LOST, cause: new SandboxError(DESKTOP_LOST) });
    this.setTakenOver(false);
    this.closeIfUnused();
  }

  private becomeIdle(): void {
    this.run = undefined;
    this.gate.end();
    this.closeWhenIdle();
    this.closeIfUnused();
  }

  /** Closing takes the children's desktops too, so it waits while a person has any of them. */
  private closeWhenIdle(): void {
    clearTimeout(this.idleTimer);
    const expire = (): void => (this.isAttended ? this.closeWhenIdle() : this.handle({ type: 'close' }));
    this.idleTimer = setTimeout(expire, IDLE_MINUTES * 60_000);
  }

  private get isAttended(): boolean {
    return this.gate.isTakenOver || this.family.children.some((child) => child.isAttended);
  }

  private async runAndLog(run: RunControls, work: (run: RunControls) => Promise<Ending>): Promise<Ending> {
    const { journal, family } = this;
    this.gate.logStart();
    this.followParent();
    this.answerOpenCalls();
    let ending = await work(run).catch((error: unknown) => this.work.endingFor(error, run));
    if (ending.cause instanceof SandboxError) {
      const cause = await this.desktop.explainLoss();
      if (cause) ending = { ...ending, reason: cause.message, cause };
    }
    this.report(null);
    // Awaited only when there are any, so that no message can slip in between the last check and the end.
    if (family.children.some((child) => child.isRunning)) await family.stopChildren();
    this.answerOpenCalls();
    journal.append({ type: 'run_ended', outcome: ending.outcome, reason: ending.reason });
    family.report(ending).catch(console.error);
    return ending;
  }

  /** Those of a reply that a fork was given wait for its desktop, however many runs that takes. */
  private answerOpenCalls(): void {
    if (!this.journal.conversation.run.isRebuildDue) answerOpenCalls(this.journal);
  }

  private readonly report = (activity: Activity | null): void => {
    this.activity = activity;
    this.holder.onActivity();
  };
}
