import { EventEmitter, once } from 'node:events';

/** Lets work through one at a time for each key. Whoever waits can still be stopped. */
export class Turnstile {
  private readonly busy = new Set<string>();
  private readonly exits = new EventEmitter().setMaxListeners(0);

  async pass<Result>(key: string, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    while (this.busy.has(key)) await once(this.exits, 'exit', { signal });
    this.busy.add(key);
    try {
      return await work();
    } finally {
      this.busy.delete(key);
      this.exits.emit('exit');
    }
  }
}
