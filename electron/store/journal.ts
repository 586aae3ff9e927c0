import { randomBytes } from 'node:crypto';
import { utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Piece } from '#shared/bodies/pieces';
import { Conversation } from '#shared/log/conversation';
import { type Draft, type EventOf, FORMAT_VERSION, type SessionEvent } from '#shared/log/events';
import { BodyWriter } from './content/bodies';
import { ImageStore } from './content/images';
import { SupplyStore } from './content/supplies';
import { claimFolder, ensureFolder, removeFolder, replaceFile, writeInSession } from './files';
import { type Lock, tryLock } from './lock';
import { LogReader, logPath } from './log-reader';
import { LogWriter } from './log-writer';

export type Header = Omit<Draft<'session'>, 'type' | 'format' | 'id'>;

/** Sorts by time and is short enough to type. */
function newSessionId(): string {
  const time = new Date().toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  return `${time}-${randomBytes(2).toString('hex')}`;
}

/** Tells every process that lists sessions to look again: they watch the time of the folder that holds them. */
function announceChange(folder: string): void {
  const now = new Date();
  try {
    utimesSync(dirname(folder), now, now);
  } catch {
    // A folder that is not ours to touch. A listing checks the sessions outside the home each time.
  }
}

/** A session that this process alone may write. */
export class Journal {
  readonly conversation: Conversation;
  readonly images: ImageStore;
  readonly supplies: SupplyStore;
  private readonly bodies: BodyWriter;
  private hasAppended = false;
  private readonly letters = new Set<string>();
  private readonly listeners = new Set<(event: SessionEvent) => void>();

  /** The log appears whole, opening events included, and already locked. `fill` first puts in the files that they name. */
  static async create(
    sessionsFolder: string,
    header: Header,
    opening: Draft[],
    fill?: (folder: string) => Promise<void>,
  ): Promise<Journal> {
    const id = newSessionId();
    const folder = join(sessionsFolder, id);
    await ensureFolder(sessionsFolder);
    const lock = (await claimFolder(folder)) && (await tryLock(folder));
    if (!lock) return Journal.create(sessionsFolder, header, opening, fill);
    const drafts: Draft[] = [{ type: 'session', format: FORMAT_VERSION, id, ...header }, ...opening];
    const lines = drafts.map(
      (draft) => `${JSON.stringify({ ...draft, at: 'at' in draft ? draft.at : Date.now() })}\n`,
    );
    try {
      await fill?.(folder);
      await replaceFile(logPath(folder), lines.join(''));
      return await Journal.load(folder, lock);
    } catch (error) {
      await removeFolder(folder);
      throw error;
    }
  }

  /** Undefined while another process holds the session. */
  static async open(folder: string): Promise<Journal | undefined> {
    // Taking the lock writes to the folder, and one in a newer format must stay as it is.
    await new LogReader(folder).checkHeader();
    const lock = await tryLock(folder);
    return lock && Journal.load(folder, lock);
  }

  private static async load(folder: string, lock: Lock): Promise<Journal> {
    try {
      const reader = new LogReader(folder);
      const { events } = await reader.read();
      await new ImageStore(folder).removeUnfinished();
      const writer = new LogWriter(folder, reader.offset);
      // The header says that the lines after it are in this release's format.
      if (reader.isOutdated) events.push(writer.append(reader.header, reader.header.at));
      return new Journal(folder, reader.header, lock, writer, events);
    } catch (error) {
      await lock.release();
      throw error;
    }
  }

  private constructor(
    readonly folder: string,
    readonly header: EventOf<'session'>,
    private readonly lock: Lock,
    private readonly writer: LogWriter,
    events: SessionEvent[],
  ) {
    this.conversation = new Conversation();
    this.images = new ImageStore(folder, (path, data) => this.writeBesideLog(path, data));
    this.supplies = new SupplyStore(folder);
    this.bodies = new BodyWriter(folder);
    for (const event of events) this.take(event);
  }

  /** The log's length in bytes. */
  get length(): number {
    return this.writer.length;
  }

  /** Throws `LogGone` once the log is deleted or replaced. `at` is for an imported event, which happened earlier. */
  append(draft: Draft, at?: number): void {
    const event = this.writer.append(draft, at);
    // After the write, or a listing could look too early. From then on it follows the log until the lock is let go.
    if (!this.hasAppended) announceChange(this.folder);
    this.hasAppended = true;
    this.take(event);
    for (const listener of this.listeners) listener(event);
  }

  /** Stores the body of another agent's request, which is to be logged next. */
  storeBody(pieces: Piece[]): void {
    this.writer.check();
    this.bodies.append(this.conversation.next.number, pieces);
  }

  onEvent(listener: (event: SessionEvent) => void): void {
    this.listeners.add(listener);
  }

  hasLetter(letter: string): boolean {
    return this.letters.has(letter);
  }

  async close(): Promise<void> {
    this.writer.close();
    await this.lock.release();
  }

  private async writeBesideLog(path: string, data: Buffer): Promise<void> {
    this.writer.check();
    await writeInSession(path, data).catch((error: unknown) => {
      // If the folder went meanwhile, that is the better thing to say.
      this.writer.check();
      throw error;
    });
  }

  private take(event: SessionEvent): void {
    this.conversation.apply(event);
    if (event.type === 'message' && event.letter) this.letters.add(event.letter);
  }
}
