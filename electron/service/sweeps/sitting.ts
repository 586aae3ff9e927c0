import { EventEmitter, setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '#shared/errors';
import { formatDollars } from '#shared/format';
import type { SessionEvent } from '#shared/log/events';
import type { ModelOverrides } from '#shared/models/models';
import {
  describeTrial,
  runsLeft,
  type Sweep,
  type SweepRun,
  spentBy,
  type Trial,
  variantsOf,
} from '#shared/sweeps/sweep';
import type { NamedTask } from '#shared/sweeps/tasks';
import type { Journal } from '../../store/journal';
import type { Lock } from '../../store/lock';
import { isAskedToStop, type Recipe, recordStart, saveSweep } from '../../store/sweeps';
import { coalesce } from '../coalesce';
import type { Keys } from '../keys';
import type { HeldSession } from '../session/held-session';
import { deleteSession, removeLeftovers, type SessionKeeper } from '../session/removal';
import { type Attempted, attemptTask } from './attempt';
import { Meter } from './meter';
import { setUpRun } from './plan';
import { Room } from './room';
import { PERSISTENCE, remedyFor } from './trouble';

const TICK_MS = 500;
/** So many runs in a row that the engine or the API let down, retries and all, end the sweep. */
const MAX_LET_DOWN = 5;

export interface SweepHost extends SessionKeeper {
  keys: Keys;
}

interface Held {
  sweep: Sweep;
  recipe: Recipe;
  models: ModelOverrides;
  lock: Lock | undefined;
}

interface Events {
  start: [trial: Trial, session: string];
  retry: [run: SweepRun];
  wait: [reason: string];
  end: [run: SweepRun];
}

/** One process's stretch of work on a sweep, from a start or a resume until it is done or stopped. */
export class Sitting extends EventEmitter<Events> {
  readonly sweep: Sweep;
  private readonly stopper = new AbortController();
  private readonly halter = new AbortController();
  private readonly meter: Meter;
  private readonly room: Room;
  private letDown = 0;
  private savedProgress = '';
  private readonly save = coalesce(() => saveSweep(this.host.home, this.sweep));

  constructor(
    private readonly host: SweepHost,
    private readonly held: Held,
  ) {
    super();
    this.sweep = held.sweep;
    this.meter = new Meter(held.models);
    this.room = new Room(held.sweep.parallel ?? 1);
    setMaxListeners(0, this.stopper.signal, this.halter.signal);
  }

  stop(): void {
    this.stopper.abort();
    this.halt();
  }

  /** Saves each result as it comes. After a stop, it returns what it has once the desktops are gone. */
  async run(): Promise<Sweep> {
    const { sweep, host } = this;
    const ticker = setInterval(() => this.tick(), TICK_MS);
    host.sessions.on('event', this.count);
    try {
      await Promise.all(
        [...this.dueTrials()].map(([task, trial]) => this.settle(task, trial).catch(this.fail)),
      );
      if (runsLeft(sweep) === 0) sweep.halted = undefined;
      return sweep;
    } finally {
      clearInterval(ticker);
      host.sessions.off('event', this.count);
      this.room.open();
      sweep.underWay = undefined;
      await this.save().finally(() => this.held.lock?.release());
    }
  }

  /** Every variant gets its first try before any gets a second, so that a sweep cut short is still fair. */
  private *dueTrials(): Generator<[NamedTask, Trial]> {
    const { sweep } = this;
    const done = new Set(sweep.runs.map(describeTrial));
    for (let repeat = 1; repeat <= sweep.repeat; repeat++) {
      for (const task of this.held.recipe.tasks) {
        for (const variant of variantsOf(sweep)) {
          const trial = { task: task.name, ...variant, repeat };
          if (!done.has(describeTrial(trial))) yield [task, trial];
        }
      }
    }
  }

  /** Tries a run until it has a result, or the sweep ends. */
  private async settle(task: NamedTask, trial: Trial): Promise<void> {
    const { room, sweep } = this;
    const { signal } = this.halter;
    const delays = [...PERSISTENCE.retryDelaysMs];
    for (let isReturning = false; ; isReturning = true) {
      await room.enter(isReturning);
      if (signal.aborted) return;
      const { cause, ...attempted } = await this.attempt(task, trial);
      const run = { ...trial, ...attempted };
      const remedy = run.result === 'error' ? remedyFor(cause, task) : undefined;
      const delay = remedy === 'retry' ? delays.shift() : undefined;
      if (run.session) this.meter.close(run.session);
      if (remedy === 'wait') await this.waitForRoom(run);
      else if (delay !== undefined) {
        this.setAside(run);
        this.emit('retry', run);
        await this.clearAway(run);
        await sleep(delay, undefined, { signal }).catch(() => {});
        room.leave();
      } else {
        if (remedy) run.retriable = true;
        if (run.result === 'stopped') run.reason ??= sweep.halted;
        this.letDown = remedy ? this.letDown + 1 : 0;
        this.record(run);
        if (remedy === 'give_up') this.halt(run.reason);
        if (this.letDown === MAX_LET_DOWN)
          this.halt(`${MAX_LET_DOWN} runs in a row could not be carried out. ${run.reason}`);
        if (remedy) await this.clearAway(run);
        await this.save();
        return room.leave();
      }
    }
  }

  private attempt(task: NamedTask, trial: Trial): Promise<Attempted> {
    const { recipe, models } = this.held;
    return attemptTask(this.host, {
      task,
      ...setUpRun(recipe, task, trial),
      models,
      halt: this.halter.signal,
      signal: this.stopper.signal,
      onStart: (session: HeldSession): void => {
        const { id } = session.journal.header;
        recordStart(this.host.home, this.sweep.id, { ...trial, session: id });
        this.meter.open(id);
        session.handle({ type: 'rename', title: describeTrial(trial) });
        this.emit('start', trial, id);
      },
    });
  }

  private record(run: SweepRun): void {
    this.sweep.runs.push(run);
    this.updateSpending();
    this.emit('end', run);
  }

  private setAside(run: SweepRun): void {
    this.sweep.retried = [...(this.sweep.retried ?? []), run];
    this.updateSpending();
  }

  /** A try that never began is not worth a place among the sessions. */
  private async waitForRoom(run: SweepRun): Promise<void> {
    const { session, turns, reason = '' } = run;
    if (turns > 0) this.setAside(run);
    if (!this.room.shortage) this.emit('wait', reason);
    if (!this.room.turnBack(reason)) this.halt(`The sweep gave up waiting for room. ${reason}`);
    if (session && turns === 0) await deleteSession(this.host, session).catch(() => {});
    else await this.clearAway(run);
  }

  /** A desktop that was lost would hold its room until the clean-up, which still finds one that stays now. */
  private async clearAway({ session }: SweepRun): Promise<void> {
    if (session) await removeLeftovers(this.host.home, session).catch(() => {});
  }

  private readonly count = (journal: Journal, event: SessionEvent): void => {
    if (this.meter.count(journal, event)) this.updateSpending();
  };

  private updateSpending(): void {
    const { sweep } = this;
    sweep.underWay = { ...this.meter.reading, waiting: this.room.shortage };
    if (sweep.cap === undefined) return;
    const spent = spentBy(sweep);
    if (spent === null) this.halt('The cost of a reply is not known, so the cap cannot be kept.');
    else if (spent >= sweep.cap) this.halt(`The sweep reached its cap of ${formatDollars(sweep.cap)}.`);
  }

  /** Windows in any process follow the sweep by its file, and stop it by another. */
  private tick(): void {
    if (isAskedToStop(this.host.home, this.sweep.id)) this.stop();
    this.updateSpending();
    const progress = JSON.stringify(this.sweep.underWay);
    if (progress !== this.savedProgress) this.save().catch(this.fail);
    this.savedProgress = progress;
  }

  private readonly fail = (error: unknown): void => this.halt(messageOf(error));

  private halt(reason?: string): void {
    if (this.halter.signal.aborted) return;
    this.sweep.halted = reason;
    this.halter.abort();
    this.room.open();
  }
}
