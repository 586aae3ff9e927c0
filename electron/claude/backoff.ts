import { setTimeout as sleep } from 'node:timers/promises';

/** Between two requests that come back from one wait. */
const SPACING_MS = 100;

/** One model's rate limit, which all requests of this process wait out together. */
export class Backoff {
  private static readonly inUse = new Map<string, Backoff>();

  /** How many waits in a row have ended in another refusal, with no request answered. */
  rounds = 0;
  private users = 0;
  private reason = '';
  private until = 0;
  private nextSlot = 0;
  /** Counts the times that `until` has moved. */
  private extensions = 0;

  /** A limit is remembered for as long as some request is under way or waits. */
  static async sharing<Result>(model: string, work: (backoff: Backoff) => Promise<Result>): Promise<Result> {
    const backoff = Backoff.inUse.get(model) ?? new Backoff();
    Backoff.inUse.set(model, backoff);
    backoff.users++;
    try {
      return await work(backoff);
    } finally {
      if (--backoff.users === 0) Backoff.inUse.delete(model);
    }
  }

  get isHolding(): boolean {
    return Date.now() < this.until;
  }

  /** `roundsAtSending` makes the refusals of requests that went out together count as one. */
  refused(reason: string, delayMs: number, roundsAtSending: number): void {
    if (roundsAtSending === this.rounds) this.rounds++;
    const until = Date.now() + delayMs;
    if (until <= this.until) return;
    this.reason = reason;
    this.until = this.nextSlot = until;
    this.extensions++;
  }

  answered(): void {
    this.rounds = 0;
  }

  /** Waits for the limit to pass, and then for this request's place in the queue. */
  async wait(signal: AbortSignal, onWait: (reason: string, until: number) => void): Promise<void> {
    let extensions: number;
    do {
      extensions = this.extensions;
      const now = Date.now();
      const slot = Math.max(this.nextSlot, now);
      this.nextSlot = slot + SPACING_MS;
      onWait(this.reason, slot);
      await sleep(slot - now, undefined, { signal });
    } while (extensions !== this.extensions);
    // A timer can fire a moment before the clock agrees.
    this.until = Math.min(this.until, Date.now());
  }
}
