import { PERSISTENCE } from './trouble';

/** By how much more room is tried for, each time. */
const GROWTH = 1.25;

/** Lets in as many runs at once as were asked for, or as the engine has lately had room for. */
export class Room {
  /** The engine's words, while runs are held back for it. */
  shortage?: string;
  private places: number;
  private taken = 0;
  private isOpen = false;
  private readonly queue: (() => void)[] = [];
  private servedAt = performance.now();
  private timer?: NodeJS.Timeout;

  constructor(private readonly wanted: number) {
    this.places = wanted;
  }

  /** Resolves when a place is free. A run that has been in before goes first. */
  enter(isReturning: boolean): Promise<void> {
    return new Promise((resolve) => {
      if (isReturning) this.queue.unshift(resolve);
      else this.queue.push(resolve);
      this.admit();
    });
  }

  leave(): void {
    this.servedAt = performance.now();
    this.taken--;
    this.admit();
  }

  /** Leaves because the engine had no room. Tells whether more is still worth waiting for. */
  turnBack(reason: string): boolean {
    const { roomEveryMs, roomForMs } = PERSISTENCE;
    this.shortage = reason;
    this.places = Math.min(this.places, --this.taken);
    this.timer ??= setInterval(() => this.widen(), roomEveryMs);
    this.admit();
    return this.taken > 0 || performance.now() - this.servedAt < roomForMs;
  }

  /** Lets everyone through, for a sweep that is ending. */
  open(): void {
    this.forgetShortage();
    this.isOpen = true;
    this.admit();
  }

  private widen(): void {
    if (this.places === this.wanted) this.forgetShortage();
    this.places = Math.min(this.wanted, Math.floor(this.places * GROWTH) + 1);
    this.admit();
  }

  private forgetShortage(): void {
    clearInterval(this.timer);
    this.timer = this.shortage = undefined;
  }

  private admit(): void {
    while (this.queue.length > 0 && (this.isOpen || this.taken < this.places)) {
      this.taken++;
      this.queue.shift()?.();
    }
  }
}
