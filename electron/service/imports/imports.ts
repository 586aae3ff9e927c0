import { randomUUID } from 'node:crypto';
import { appendFile, mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import type { ImportReport } from '#shared/app/contract';
import { InputError } from '#shared/errors';
import { explainFullDisk } from '../../store/files';
import { type Home, OWNER_ONLY } from '../../store/home';
import { holdStaging, type Staging } from '../../store/staging';
import type { Grouping } from '../../traffic/sorting/recorder';

type OnProgress = (progress: { bytes: number; total: number }) => void;

interface Pending {
  path: string;
  /** Set when `path` is a folder of ours that a window fills, and not the user's own. */
  upload?: Staging;
  stopper: AbortController;
  /** All that reads or writes the files, one at a time. */
  queue: LimitFunction;
}

/** `path` is an `UploadPath`. */
export async function appendPiece(folder: string, path: string, piece: Buffer): Promise<void> {
  const file = join(folder, path);
  try {
    await mkdir(dirname(file), { recursive: true, mode: OWNER_ONLY.folder });
    await appendFile(file, piece, { mode: OWNER_ONLY.file });
  } catch (error) {
    throw explainFullDisk(error, folder);
  }
}

/** Logs on their way in, each behind a ticket, so that no window names a path. */
export class Imports {
  private readonly pending = new Map<string, Pending>();

  constructor(private readonly home: Home) {}

  /** For a path that the user chose in the system's own dialog. */
  offer(path: string): string {
    return this.issue(path);
  }

  async startUpload(): Promise<string> {
    const upload = await holdStaging(this.home);
    return this.issue(upload.folder, upload);
  }

  append(ticket: string, path: string, piece: Buffer): Promise<void> {
    return this.inTurn(ticket, async (pending) => {
      if (!pending.upload) throw new InputError('This import takes no upload.');
      await appendPiece(pending.path, path, piece);
    });
  }

  /** Null when it was cancelled. */
  finish(ticket: string, grouping: Grouping, onProgress: OnProgress): Promise<ImportReport | null> {
    return this.inTurn(ticket, async ({ path, upload, stopper: { signal } }) => {
      const { importLog, importTogether } = await import('../../import/import');
      const { stageUpload } = await import('./import-upload');
      const options = { ...grouping, home: this.home, signal, onProgress };
      try {
        return await (upload
          ? importTogether(options, (stage) => stageUpload(path, stage))
          : importLog(path, options));
      } catch (error) {
        if (signal.aborted) return null;
        throw error;
      }
    }).finally(() => this.discard(ticket));
  }

  /** Stops the import if it is under way, and removes what was uploaded. */
  async discard(ticket: string): Promise<void> {
    const pending = this.pending.get(ticket);
    if (!pending) return;
    pending.stopper.abort();
    await pending.queue(() => pending.upload?.remove());
    this.pending.delete(ticket);
  }

  async discardAll(): Promise<void> {
    await Promise.all([...this.pending.keys()].map((ticket) => this.discard(ticket)));
  }

  private issue(path: string, upload?: Staging): string {
    const ticket = randomUUID();
    this.pending.set(ticket, { path, upload, stopper: new AbortController(), queue: pLimit(1) });
    return ticket;
  }

  private async inTurn<Result>(ticket: string, work: (pending: Pending) => Promise<Result>): Promise<Result> {
    const pending = this.pending.get(ticket);
    if (!pending || pending.stopper.signal.aborted)
      throw new InputError('This import has ended. Open the log again.');
    return pending.queue(work, pending);
  }
}
