import { randomBytes } from 'node:crypto';

/** A page fetches at once. This only frees the body of one that went away first. */
const LIFETIME_MS = 30_000;

/** Request bodies on their way to a page, each behind a secret that works once. */
export class BodyTickets {
  private readonly waiting = new Map<string, Buffer>();

  issue(body: Buffer): string {
    const ticket = randomBytes(32).toString('hex');
    this.waiting.set(ticket, body);
    setTimeout(() => this.waiting.delete(ticket), LIFETIME_MS).unref();
    return ticket;
  }

  redeem(ticket: string): Buffer | undefined {
    const body = this.waiting.get(ticket);
    this.waiting.delete(ticket);
    return body;
  }
}
