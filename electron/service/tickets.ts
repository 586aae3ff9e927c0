import { randomBytes } from 'node:crypto';

/** A page fetches at once. This only frees what was meant for one that went away first. */
const LIFETIME_MS = 30_000;

/** Things with pixels in them on their way to a page, each behind a secret that works once. */
export class Tickets<Item> {
  private readonly waiting = new Map<string, Item>();

  issue(item: Item, onLapse?: () => void): string {
    const ticket = randomBytes(32).toString('hex');
    this.waiting.set(ticket, item);
    setTimeout(() => this.waiting.delete(ticket) && onLapse?.(), LIFETIME_MS).unref();
    return ticket;
  }

  redeem(ticket: string): Item | undefined {
    const item = this.waiting.get(ticket);
    this.waiting.delete(ticket);
    return item;
  }
}
