import { Duplex, PassThrough, Writable } from 'node:stream';
import { callbackify } from 'node:util';
import { PIECE_BYTES } from '#shared/desktop/transfer';
import { InputError, messageOf } from '#shared/errors';
import { text } from '#shared/log/content';
import type { Draft } from '#shared/log/events';
import { fileDroppedNote, folderDroppedNote } from '../../agent/prompts';
import { type Input, inputsIn } from '../../sandbox/rfb/input';
import type { Sandbox } from '../../sandbox/sandbox';
import * as transfer from '../../sandbox/transfer';
import type { Journal } from '../../store/journal';
import { type Copy, packCopy } from '../things/copies';

/** Passes on what a person gives a desktop, and keeps a copy for replays and forks. */
export class Supplier {
  /** The copy of each upload under way, by its path on the desktop. */
  private readonly uploads = new Map<string, string>();

  constructor(
    private readonly journal: Journal,
    private readonly sandbox: Sandbox,
  ) {
    void sandbox.disconnected.then(() => this.discardUploads()).catch(console.error);
  }

  /** Returns the path to append to. */
  async startUpload(): Promise<string> {
    const path = await transfer.startUpload(this.sandbox);
    this.uploads.set(path, this.journal.supplies.start());
    return path;
  }

  async appendPiece(path: string, piece: Buffer): Promise<void> {
    const id = this.copyOf(path);
    await transfer.appendPiece(this.sandbox, path, piece);
    this.journal.supplies.append(id, piece);
  }

  async finishUpload(path: string, name: string): Promise<void> {
    const id = this.copyOf(path);
    const note = fileDroppedNote(await transfer.finishUpload(this.sandbox, path, name));
    this.record(path, { id, name }, note);
  }

  /** It crosses as one archive, so that the model is told once. */
  async addFolder(folder: Copy): Promise<void> {
    const { name } = folder;
    const path = await this.startUpload();
    const id = this.copyOf(path);
    const write = callbackify((chunks: { chunk: Buffer }[]) =>
      this.appendPiece(path, Buffer.concat(chunks.map(({ chunk }) => chunk))),
    );
    await packCopy(folder, new Writable({ highWaterMark: PIECE_BYTES, writev: write }));
    const note = folderDroppedNote(await transfer.finishFolderUpload(this.sandbox, path, name));
    this.record(path, { id, name, isFolder: true }, note);
  }

  private record(path: string, supply: Omit<Draft<'supplied'>, 'type' | 'kind'>, note: string): void {
    this.uploads.delete(path);
    this.journal.append({ type: 'supplied', kind: 'file', ...supply });
    this.journal.append({ type: 'message', from: 'app', parts: [text(note)] });
  }

  async writeClipboard(content: string): Promise<void> {
    await transfer.writeClipboard(this.sandbox, content);
    const id = this.journal.supplies.start();
    this.journal.supplies.append(id, content);
    this.journal.append({ type: 'supplied', kind: 'clipboard', id });
  }

  /** A VNC connection whose keys and clicks are kept. */
  async openViewer(): Promise<Duplex> {
    const desktop = await this.sandbox.openViewer();
    const [outgoing, copy] = [new PassThrough(), new PassThrough()];
    outgoing.on('data', (chunk: Buffer) => copy.write(chunk)).pipe(desktop);
    desktop.once('close', () => copy.end());
    this.keepInputs(copy).catch(console.error);
    return Duplex.from({ readable: desktop, writable: outgoing }).on('error', () => {});
  }

  private async keepInputs(fromViewer: PassThrough): Promise<void> {
    try {
      for await (const input of inputsIn(fromViewer)) this.keep(input);
    } catch (error) {
      if (fromViewer.writableEnded) return;
      fromViewer.destroy();
      const words = `From here on, the take-over's input is not kept for replays and forks: ${messageOf(error)}`;
      this.journal.append({ type: 'notice', level: 'warning', text: words });
    }
  }

  /** A stretch of input lasts until anything else is logged, which keeps the two in order. */
  private keep(input: Input): void {
    const { journal } = this;
    const last = journal.conversation.events.at(-1);
    const open = last?.type === 'supplied' && last.kind === 'input' ? last.id : undefined;
    const id = open ?? journal.supplies.start();
    if (!open) journal.append({ type: 'supplied', kind: 'input', id });
    journal.supplies.append(id, `${JSON.stringify({ at: Date.now(), input })}\n`);
  }

  private copyOf(path: string): string {
    const id = this.uploads.get(path);
    if (!id) throw new InputError('This upload is not under way on this desktop. Drop the file again.');
    return id;
  }

  private discardUploads(): void {
    for (const id of this.uploads.values()) this.journal.supplies.discard(id);
  }
}
