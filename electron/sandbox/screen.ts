import type { Duplex } from 'node:stream';
import type { Size } from '#shared/geometry';
import { connectionLost, type SandboxError } from './errors';
import type { Frame } from './frame';
import { type Patch, RfbClient } from './rfb/client';
import { Framebuffer } from './rfb/framebuffer';

const CARET: Size = { width: 3, height: 48 };

/** A copy of the sandbox's screen that is kept current, so that a screenshot costs no round trip. */
export class Screen {
  readonly #framebuffer: Framebuffer;
  #changedAt = performance.now();
  #receiving = false;
  #failure: SandboxError | undefined;

  private constructor(size: Size) {
    this.#framebuffer = new Framebuffer(size);
  }

  /** Resolves once the first whole frame has arrived. */
  static async connect(stream: Duplex): Promise<Screen> {
    const client = await RfbClient.connect(stream);
    const screen = new Screen(client.size);
    const updates = client.updates(() => {
      screen.#receiving = true;
    });
    screen.#paint((await updates.next()).value);
    void screen.#follow(updates, stream);
    return screen;
  }

  get size(): Size {
    return this.#framebuffer.size;
  }

  /** When more than a caret last changed, on the clock of `performance.now()`. */
  get changedAt(): number {
    return this.#receiving ? performance.now() : this.#changedAt;
  }

  snapshot(): Frame {
    if (this.#failure) throw this.#failure;
    return this.#framebuffer.snapshot();
  }

  async #follow(updates: AsyncIterable<Patch[]>, stream: Duplex): Promise<void> {
    try {
      for await (const patches of updates) this.#paint(patches);
    } catch (error) {
      this.#failure = connectionLost(error);
      stream.destroy();
    }
  }

  #paint(patches: Patch[]): void {
    // Emptied, or the loops that wait for the next update would hold on to this one's pixels.
    const change = this.#framebuffer.paint(patches.splice(0));
    if (change.width > CARET.width || change.height > CARET.height) this.#changedAt = performance.now();
    this.#receiving = false;
  }
}
