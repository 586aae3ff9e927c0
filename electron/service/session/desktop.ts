import type { Activity } from '#shared/app/contract';
import { ENGINE_NAMES } from '#shared/app/settings';
import { messageOf } from '#shared/errors';
import { text } from '#shared/log/content';
import { NEW_DESKTOP_NOTE } from '../../agent/prompts';
import type { Wait } from '../../patience';
import { type Backend, type ListedDesktop, shortId } from '../../sandbox/backend';
import { DISK_LIMIT_BYTES } from '../../sandbox/disk';
import { type SandboxError, troubleBehind } from '../../sandbox/errors';
import {
  keepDesktop,
  listDesktops,
  measureDesktop,
  removeDesktop,
  stopDesktop,
  wakeDesktop,
} from '../../sandbox/lifecycle';
import { proxyEnvironment } from '../../sandbox/network/environment';
import type { Sandbox } from '../../sandbox/sandbox';
import { type Caller, withEngine } from '../../sandbox/waiting';
import type { Home } from '../../store/home';
import type { Journal } from '../../store/journal';
import { callerFor, findEngine } from '../engine/desktops';
import { recordedEngine } from '../engine/engine-record';
import { SessionNetwork } from './network';
import { Supplier } from './supplying';

const gigabytes = (bytes: number): string => `${Number((bytes / 1e9).toFixed(1))} GB`;
const LIMIT = gigabytes(DISK_LIMIT_BYTES);

const SAME_DESKTOP_NOTE =
  'The session was interrupted. This is the same desktop, with its files and windows, but the shell is new. ' +
  'Take a screenshot before you go on.';
const RESTARTED_NOTE =
  'The desktop stopped and has been started again. Its files are kept, but its windows, running programs ' +
  'and unsaved work are gone, and the shell is new. Take a screenshot before you go on.';
const OVER_LIMIT_NOTE = `Its files take more than the limit of ${LIMIT}. First delete what is not needed, or it will be stopped as they grow.`;
const LOST_NOTICE =
  'The desktop stopped, or Docker is out of reach. The history and the files are kept: send a message or continue to get the desktop back.';
const POD_LOST_NOTICE =
  'The pod stopped, or the cluster is out of reach. The history is kept: send a message or continue to get a desktop again.';
const FULL_NOTICE = `The desktop was stopped at its disk limit of ${LIMIT}. Its files are kept: continue to start it again.`;

function fullReason({ backend, id }: Sandbox, bytes: number): string {
  return `The desktop's files have grown to ${gigabytes(bytes)}, and the limit is ${LIMIT}. Continue, and Claude is asked to make room first; or discard them with: docker rm ${shortId(backend, id)}`;
}

function beyondUseNotice(backend: Backend, id: string, error: unknown): string {
  if (backend.cluster)
    return `The last pod no longer works, so a new desktop takes its place, without its files.`;
  return `The last desktop would not start again, so it is set aside. Fetch its files with: docker cp ${shortId(backend, id)}:/home/user . (${messageOf(error)})`;
}

/** A desktop that the session has been given. */
interface Opened {
  sandbox: Sandbox;
  kept: boolean;
  revived?: boolean;
  /** The size of its files. */
  bytes: number;
  /** What the model is told of it. */
  note?: string;
}

export interface DesktopListener {
  /** The desktop has gone away by itself. */
  onLost(): void;
  /** Its files have outgrown the limit, and the run must end for this reason. */
  onFull(reason: string): void;
  onActivity(activity: Activity | null): void;
}

/** One session's container: gets it when a run needs it, and keeps the log told. */
export class SessionDesktop {
  sandbox?: Sandbox;
  readonly network: SessionNetwork;
  private lastSupplier?: Supplier;
  /** Whether the container is one that an earlier run left behind. */
  isRevived = false;
  /** Whether the container is one that the user has asked to stay. */
  private kept = false;
  /** Whether it is a parent's, which alone may let go of it. */
  private borrowed = false;
  /** Settles once the last sandbox that was full has been stopped. */
  private stopping?: Promise<void>;
  /** The sandbox that was lost since the desktop was last asked for. */
  private lost?: Sandbox;

  constructor(
    private readonly journal: Journal,
    private readonly home: Home,
    private readonly listener: DesktopListener,
  ) {
    this.network = new SessionNetwork(journal, home);
  }

  /** The way to the desktop for what a person gives it. */
  get supplier(): Supplier | undefined {
    return this.sandbox && this.lastSupplier;
  }

  async open(signal: AbortSignal): Promise<Sandbox> {
    this.network.withholdUnsealed();
    const sandbox = await this.obtain(signal);
    if (!this.borrowed)
      await this.network.open(sandbox, callerFor({ signal, onActivity: this.listener.onActivity }));
    return sandbox;
  }

  private async obtain(signal: AbortSignal): Promise<Sandbox> {
    if (this.journal.conversation.run.isRebuildDue) await this.remove();
    const held = this.borrowed ? undefined : this.sandbox;
    if (held && !(await held.answers(signal))) this.lose(held);
    if (this.sandbox) return this.sandbox;

    await this.stopping;
    this.lost = undefined;
    const caller = callerFor({ signal, onActivity: this.listener.onActivity });
    const choice = await recordedEngine(this.home, this.journal.header.id);
    const find = (wait: Wait): Promise<Backend> => findEngine(this.home, choice, { signal: wait.signal });
    const backend = await withEngine({ name: ENGINE_NAMES[choice.engine] }, 'answer', find, caller);
    return this.adopt((await this.reopen(backend, caller)) ?? (await this.start(backend, caller)));
  }

  borrow(sandbox: Sandbox): void {
    this.sandbox = sandbox;
    this.lastSupplier = new Supplier(this.journal, sandbox);
    this.borrowed = true;
    this.journal.append({ type: 'desktop_opened', container: sandbox.id });
  }

  /** The engine's account of the loss that ended a run, if it has one. */
  async explainLoss(): Promise<SandboxError | undefined> {
    const { lost } = this;
    return lost?.backend.explainLoss?.(lost.id).catch(troubleBehind);
  }

  /** Leaves the container running for its user. */
  async keep(): Promise<void> {
    const sandbox = await this.release();
    if (this.kept) sandbox?.detach();
    else await sandbox?.keep();
  }

  /** Stops the container and leaves its files, for the next run to take up. A pod has to run to keep them. */
  async stop(): Promise<void> {
    if (this.kept || this.sandbox?.isDisconnected) return this.remove();
    const sandbox = await this.release();
    if (!sandbox) return;
    if (!sandbox.backend.cluster) await sandbox.stop();
    sandbox.detach();
    this.journal.append({ type: 'desktop_closed' });
  }

  /** Lets go of a desktop that has failed. Its container stays as it is, for the next run to take up. */
  leave(): void {
    if (this.sandbox && !this.borrowed) this.lose(this.sandbox);
    this.sandbox = undefined;
    this.borrowed = false;
  }

  /** Removes the container with its files, unless it is kept, or was lost before it could be closed. */
  async remove(): Promise<void> {
    if (this.sandbox?.isDisconnected) this.leave();
    // A sweep's retry needs the room that the lost pod takes. If this fails, the pod's timer frees it.
    if (this.journal.header.inSweep && this.lost?.backend.cluster) await this.lost.remove().catch(() => {});
    const sandbox = await this.release();
    if (!sandbox) return;
    if (this.kept) sandbox.detach();
    else await sandbox.remove();
    this.journal.append({ type: 'desktop_closed' });
  }

  /** Takes up the container that the session last had, and clears away any that it never got to use. */
  private async reopen(backend: Backend, caller: Caller): Promise<Opened | undefined> {
    const { header, conversation } = this.journal;
    const ours = (await listDesktops(backend, header.id, caller)).filter((each) => each.ours);
    // Nothing says how far a half-built desktop got, so a fork starts over.
    const { container, isRebuildDue } = conversation.run;
    const last = isRebuildDue ? undefined : ours.find(({ id }) => id === container);
    for (const { id } of ours.filter((each) => !each.kept && each !== last)) {
      await removeDesktop(backend, id, caller);
    }
    return last && this.revive(backend, last, caller);
  }

  /** An engine that is in trouble fails to stop the desktop too, so only one that is itself broken is given up. */
  private async revive(
    backend: Backend,
    { id, kept }: ListedDesktop,
    caller: Caller,
  ): Promise<Opened | undefined> {
    const { Sandbox } = await import('../../sandbox/sandbox');
    const bytes = await measureDesktop(backend, id, caller).catch(() => 0);
    const attempt = async (): Promise<Opened> => {
      const found = await wakeDesktop(backend, id, caller);
      const sandbox = await Sandbox.attach(backend, id, caller);
      const state = found === 'stopped' ? RESTARTED_NOTE : SAME_DESKTOP_NOTE;
      const note = bytes > DISK_LIMIT_BYTES ? `${state} ${OVER_LIMIT_NOTE}` : state;
      return { sandbox, kept, revived: true, bytes, note };
    };
    if (backend.cluster)
      return attempt().catch((error: unknown) => this.giveUpPod(backend, id, error, caller));
    const opened = await attempt().catch(() => undefined);
    if (opened) return opened;

    await stopDesktop(backend, id, caller);
    try {
      return await attempt();
    } catch (error) {
      await stopDesktop(backend, id, caller);
      if (!kept) await keepDesktop(backend, id, caller);
      this.warn(beyondUseNotice(backend, id, error));
      return undefined;
    }
  }

  /** A pod cannot be restarted. One that runs holds the files, so trouble with the cluster must not cost it. */
  private async giveUpPod(backend: Backend, id: string, error: unknown, caller: Caller): Promise<undefined> {
    const pods = await listDesktops(backend, this.journal.header.id, caller);
    if (troubleBehind(error) && pods.some((pod) => pod.id === id && pod.running)) throw error;
    await removeDesktop(backend, id, caller);
    this.warn(beyondUseNotice(backend, id, error));
    return undefined;
  }

  private async start(backend: Backend, caller: Caller): Promise<Opened> {
    const { onActivity } = this.listener;
    const { Sandbox } = await import('../../sandbox/sandbox');
    const { prepareImage } = await import('../engine/sandbox-image');
    const { header, conversation } = this.journal;
    const { sandbox: options = header.sandbox } = conversation.run;
    const image = await prepareImage(this.home, backend, options, {
      onActivity,
      signal: caller.signal,
    });
    onActivity({ kind: 'starting' });
    const env = proxyEnvironment(options);
    const sandbox = await Sandbox.start(backend, { ...options, image, env, session: header.id }, caller);
    const { container, isRebuildDue } = conversation.run;
    return {
      sandbox,
      kept: false,
      bytes: 0,
      note: container && !isRebuildDue ? NEW_DESKTOP_NOTE : undefined,
    };
  }

  private adopt({ sandbox, kept, revived = false, bytes, note }: Opened): Sandbox {
    this.sandbox = sandbox;
    this.lastSupplier = new Supplier(this.journal, sandbox);
    this.isRevived = revived;
    this.kept = kept;
    sandbox.disconnected.then(() => this.lose(sandbox)).catch(console.error);
    sandbox
      .untilFull(bytes)
      .then((grown) => grown && this.stopFull(sandbox, grown))
      .catch(console.error);
    // A model that has yet to see the desktop has lost nothing.
    const { awaitsTask, isTaskNew } = this.journal.conversation.run;
    if (note && !awaitsTask && !isTaskNew)
      this.journal.append({ type: 'message', from: 'app', parts: [text(note)] });
    this.journal.append({ type: 'desktop_opened', container: sandbox.id });
    return sandbox;
  }

  /** From here on, the sandbox's end is no loss. */
  private async release(): Promise<Sandbox | undefined> {
    const sandbox = this.borrowed ? undefined : this.sandbox;
    this.sandbox = undefined;
    this.borrowed = false;
    await this.stopping;
    return sandbox;
  }

  /** The whole desktop is stopped, because ending the run would leave a background job writing. */
  private stopFull(sandbox: Sandbox, bytes: number): void {
    if (this.sandbox !== sandbox) return;
    this.listener.onFull(fullReason(sandbox, bytes));
    this.stopping = sandbox.stop().catch(console.error);
    this.lose(sandbox, FULL_NOTICE);
  }

  private lose(sandbox: Sandbox, notice?: string): void {
    if (this.sandbox !== sandbox) return;
    this.sandbox = undefined;
    this.lost = sandbox;
    sandbox.detach();
    this.warn(notice ?? (sandbox.backend.cluster ? POD_LOST_NOTICE : LOST_NOTICE));
    this.journal.append({ type: 'desktop_closed' });
    this.listener.onLost();
  }

  private warn(notice: string): void {
    this.journal.append({ type: 'notice', level: 'warning', text: notice });
  }
}
