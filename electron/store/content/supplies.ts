import { randomUUID } from 'node:crypto';
import { appendFileSync, createReadStream, createWriteStream, existsSync, mkdirSync, rmSync } from 'node:fs';
import { constants, copyFile, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { claimFolder, explainFullDisk, ifMissing } from '../files';
import { OWNER_ONLY } from '../home';

/**
 * What a person gave a session's desktop: copied and dropped files, clipboard text and a take-over's input. It can hold
 * passwords, so it lies beside the log, where no export and no window gets it, and under names that tell nothing.
 */
export class SupplyStore {
  private readonly folder: string;

  constructor(sessionFolder: string) {
    this.folder = join(sessionFolder, 'supplies');
  }

  /** Returns the id of a new, empty supply. */
  start(): string {
    const id = randomUUID();
    // Never the session's own folder, which may have been deleted.
    if (!existsSync(this.folder)) mkdirSync(this.folder, { mode: OWNER_ONLY.folder });
    this.append(id, '');
    return id;
  }

  /** Synchronous, as the log is, so that input stays in order. */
  append(id: string, data: string | Buffer): void {
    try {
      appendFileSync(this.pathOf(id), data, { mode: OWNER_ONLY.file });
    } catch (error) {
      throw explainFullDisk(error, this.pathOf(id));
    }
  }

  /** For a whole supply of a session that is being made. `fill` ends the stream. */
  async write(id: string, fill: (file: Writable) => Promise<void>): Promise<void> {
    await claimFolder(this.folder);
    await fill(createWriteStream(this.pathOf(id), { mode: OWNER_ONLY.file })).catch((error: unknown) => {
      throw explainFullDisk(error, this.pathOf(id));
    });
  }

  discard(id: string): void {
    rmSync(this.pathOf(id), { force: true });
  }

  readText(id: string): Promise<string> {
    return readFile(this.pathOf(id), 'utf8');
  }

  readPieces(id: string, pieceBytes: number): Readable {
    return createReadStream(this.pathOf(id), { highWaterMark: pieceBytes });
  }

  /** Not through memory, since a copied folder can be large. One that is missing there is missing here too. */
  async copyFrom(other: SupplyStore, id: string): Promise<void> {
    await claimFolder(this.folder);
    await copyFile(other.pathOf(id), this.pathOf(id), constants.COPYFILE_FICLONE).catch((error: unknown) =>
      ifMissing(explainFullDisk(error, this.pathOf(id))),
    );
  }

  pathOf(id: string): string {
    return join(this.folder, id);
  }
}
