import { addAbortSignal, type Duplex, finished } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '#shared/errors';
import type { Size } from '#shared/geometry';
import type { Wait } from '../patience';
import type { Backend, DesktopOptions } from './backend';
import { untilFull } from './disk';
import { SandboxError } from './errors';
import type { Frame } from './frame';
import { Helper, PULSE_MS } from './helper';
import { createDesktop, keepDesktop, removeDesktop, stopDesktop } from './lifecycle';
import { HELPER, RUNTIME, VNC_SOCKET } from './programs';
import { Screen } from './screen';
import { type Activity, SETTLE_CAP_MS, settle } from './settle';
import { type Caller, parting, waitFor, withEngine } from './waiting';

const ANSWER_TIMEOUT_MS = 10_000;
/** With a video playing, the full cap before each input of a reply would add up to minutes. */
const RESTLESS_CAP_MS = 1000;
const HELPER_COMMAND = [RUNTIME, HELPER];
/** It retries because the X server may not be listening yet. */
const VNC_COMMAND = ['socat', '-b65536', 'STDIO', `UNIX-CONNECT:${VNC_SOCKET},retry=1000,interval=0.02`];

export interface Capture {
  frame: Frame;
  /** What was still going on, if the wait for the screen to settle reached its cap. */
  unsettled: Activity | undefined;
}

/** How a desktop is reached, and who hears that it is slow. */
interface Link extends Pick<Caller, 'onWaiting'> {
  backend: Backend;
  id: string;
  /** Aborted to close every stream. */
  connections: AbortController;
}

async function open(
  { backend, id, connections }: Link,
  command: string[],
  signal: AbortSignal,
): Promise<Duplex> {
  const stream = addAbortSignal(connections.signal, await backend.exec(id, command, signal));
  // Readers still get the error. This is for a stream that fails while nobody reads it.
  return stream.on('error', () => {});
}

/** A desktop on some Backend, and the connections that are held open to it. */
export class Sandbox {
  readonly id: string;
  readonly backend: Backend;
  readonly helper: Helper;
  /** Resolves when a held connection closes, whether the desktop died or we let go of it. */
  readonly disconnected: Promise<void>;
  readonly #link: Link;
  readonly #screen: Screen;
  readonly #held: Duplex[];
  /** Whether something was done whose effect on the screen has not been waited for. */
  #stirred = true;
  /** Whether the last capture reached its cap. */
  #restless = false;
  /** Whether the window manager and the panel may still be starting. */
  #starting = false;

  private constructor(link: Link, screen: Screen, helper: Helper, held: Duplex[]) {
    this.id = link.id;
    this.backend = link.backend;
    this.helper = helper;
    this.disconnected = new Promise((resolve) => {
      for (const stream of held) finished(stream, () => resolve());
    });
    this.#link = link;
    this.#screen = screen;
    this.#held = held;
  }

  static async start(backend: Backend, options: DesktopOptions, caller: Caller = {}): Promise<Sandbox> {
    const id = await createDesktop(backend, options, caller);
    try {
      const sandbox = await Sandbox.attach(backend, id, caller);
      sandbox.#starting = true;
      return sandbox;
    } catch (error) {
      // The first failure says more. What stays is empty, and the clean-up finds it.
      await removeDesktop(backend, id, parting(caller)).catch(() => {});
      throw error;
    }
  }

  /** Connects to a running sandbox. Its desktop is as it was left; its shell is new. */
  static async attach(backend: Backend, id: string, caller: Caller = {}): Promise<Sandbox> {
    const { onWaiting } = caller;
    const link: Link = { backend, id, connections: new AbortController(), onWaiting };
    const { signal } = link.connections;
    const held: Duplex[] = [];
    const hold = async (command: string[]): Promise<Duplex> => {
      const stream = await open(link, command, signal);
      held.push(stream);
      return stream;
    };
    const connect = (): Promise<[Screen, Helper]> =>
      Promise.all([
        hold(VNC_COMMAND).then(Screen.connect),
        hold(HELPER_COMMAND).then((stream) => Helper.connect(stream, onWaiting)),
      ]);
    try {
      const [screen, helper] = await waitFor('the desktop to start', connect, caller);
      return new Sandbox(link, screen, helper, held);
    } catch (error) {
      link.connections.abort();
      caller.signal?.throwIfAborted();
      throw new SandboxError(
        `The sandbox's desktop could not be reached: ${messageOf(error).trim()}. Try again; if the image is your own, compare it with docs/sandbox.md.`,
        { cause: error },
      );
    }
  }

  /** True from the moment that a call fails for it, which is before `disconnected` resolves. */
  get isDisconnected(): boolean {
    return this.#held.some((stream) => stream.destroyed);
  }

  get size(): Size {
    return this.#screen.size;
  }

  /** Asks the desktop itself, because a frozen desktop or a dead link closes no connection. */
  async answers(signal: AbortSignal): Promise<boolean> {
    const answer = this.helper.call('pointer', {}, signal).catch(() => undefined);
    const answered = await Promise.race([answer, sleep(ANSWER_TIMEOUT_MS, undefined, { ref: false })]);
    signal.throwIfAborted();
    return answered !== undefined;
  }

  /** The screen at its own size, once it has settled. */
  async capture(signal?: AbortSignal): Promise<Capture> {
    const unsettled = await settle(this.#screen, this.helper, SETTLE_CAP_MS, signal);
    this.#restless = unsettled !== undefined;
    this.#stirred = false;
    this.#starting = false;
    return { frame: this.#screen.snapshot(), unsettled };
  }

  /** The screen as it is now, settled or not. */
  glance(): Frame {
    return this.#screen.snapshot();
  }

  /** Gives input once earlier input has had its effect, so that one reply can open a window and type in it. */
  async interact(give: () => Promise<unknown>, signal?: AbortSignal): Promise<void> {
    const capMs = this.#restless ? RESTLESS_CAP_MS : SETTLE_CAP_MS;
    if (this.#stirred) await settle(this.#screen, this.helper, capMs, signal);
    this.stir();
    await give();
  }

  /** Waits for a new desktop to settle. A window that opens before the panel has taken its space lands lower. */
  async untilStarted(signal?: AbortSignal): Promise<void> {
    if (this.#starting) await settle(this.#screen, this.helper, SETTLE_CAP_MS, signal);
    this.#starting = false;
  }

  /** Says that the screen may be about to change, so that the next input waits for it. */
  stir(): void {
    this.#stirred = true;
  }

  /** A VNC connection of its own, from the first byte of the handshake. Destroy it when done. */
  openViewer(): Promise<Duplex> {
    return this.#open('show the desktop', VNC_COMMAND);
  }

  /** Starts a program that is to last as long as the held connections. */
  connect(command: string[]): Promise<Duplex> {
    return this.#open('reach the sandbox', command);
  }

  /** Starts a program of its own, for work that is too large for the held connections. */
  async exec(command: string[]): Promise<Duplex> {
    const stream = await this.connect(command);
    // The program may rightly be silent for minutes, so it is the helper that shows that the desktop lives.
    const pulse = setInterval(() => {
      this.helper.call('activity', {}).catch((error: Error) => stream.destroy(error));
    }, PULSE_MS).unref();
    return stream.once('close', () => clearInterval(pulse));
  }

  /** Resolves with the size of its files once they pass the limit, or with undefined once we have let go. */
  async untilFull(startBytes: number): Promise<number | undefined> {
    const { backend, id, connections } = this.#link;
    const { signal } = connections;
    const measure = backend.measure?.bind(backend, id, signal);
    return measure && untilFull({ measure, startBytes, signal });
  }

  /** Closes every connection, viewers too, and leaves the desktop running. */
  detach(): void {
    this.#link.connections.abort();
  }

  /** Detaches, and marks the desktop so that no clean-up removes it. */
  keep(): Promise<void> {
    return this.#part(keepDesktop);
  }

  /** Ends its programs, and keeps its files. */
  stop(): Promise<void> {
    return this.#part(stopDesktop);
  }

  remove(): Promise<void> {
    return this.#part(removeDesktop);
  }

  #part(lastCall: typeof removeDesktop): Promise<void> {
    this.detach();
    return lastCall(this.#link.backend, this.id, parting(this.#link));
  }

  #open(goal: string, command: string[]): Promise<Duplex> {
    const { backend, connections, onWaiting } = this.#link;
    const call = ({ signal }: Wait): Promise<Duplex> =>
      open(this.#link, command, AbortSignal.any([signal, connections.signal]));
    return withEngine(backend, goal, call, { onWaiting });
  }
}
