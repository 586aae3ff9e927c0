import { useEffect, useRef, useState } from 'react';
import { UploadPath } from '#shared/app/contract';
import { COPY_LIMITS, exceeds, type SizeLimits, tooMuchToCopy } from '#shared/desktop/things';
import { service } from '../state/link';
import type { GivenEntry } from './given';
import { piecesOf } from './pieces';

/** A file or a folder that is to land in the home folder. Nothing of it is read until the session starts. */
export interface Copy extends SizeLimits {
  name: string;
  entries: GivenEntry[];
}

function totalOf(copies: Copy[]): SizeLimits {
  return copies.reduce(
    (total, { bytes, files }) => ({ bytes: total.bytes + bytes, files: total.files + files }),
    { bytes: 0, files: 0 },
  );
}

/** One of the same name takes the place of the earlier. Throws at the first file that is past the limits. */
export async function withCopies(
  earlier: Copy[],
  given: Iterable<GivenEntry> | AsyncIterable<GivenEntry>,
): Promise<Copy[]> {
  const copies = new Map(earlier.map((copy) => [copy.name, copy]));
  for await (const entry of given) {
    const badName = UploadPath.safeParse(entry.path).error?.issues[0];
    if (badName) throw new Error(`${entry.path} cannot be copied. ${badName.message}`);
    const [name = ''] = entry.path.split('/');
    const known = copies.get(name);
    const copy = known && !earlier.includes(known) ? known : { name, entries: [], bytes: 0, files: 0 };
    copies.set(name, copy);
    copy.entries.push(entry);
    copy.files++;
    copy.bytes += entry.file?.size ?? 0;
    if (exceeds(totalOf([...copies.values()]), COPY_LIMITS)) throw new Error(tooMuchToCopy(name));
  }
  return [...copies.values()];
}

async function uploadCopies(
  copies: Copy[],
  onProgress?: (share: number) => void,
  signal?: AbortSignal,
): Promise<void> {
  const entries = copies.flatMap((copy) => copy.entries);
  const work = totalOf(copies).bytes + entries.length;
  let done = 0;
  await service.call('beginCopies', {});
  for (const { path, file } of entries) {
    done++;
    if (!file) {
      await service.call('appendCopy', { path });
      continue;
    }
    for await (const piece of piecesOf(
      file,
      `${path} has changed or gone since you added it. Add it again.`,
    )) {
      await service.call('appendCopy', { path, base64: piece.toBase64() });
      signal?.throwIfAborted();
      done += piece.length;
      onProgress?.(done / work);
    }
  }
}

/** The service keeps one upload of copies for a window, so each waits for the one before. */
let lastFolder: Promise<unknown> = Promise.resolve();

/** Puts a folder in a live desktop's Downloads. */
export function sendFolder(session: string, folder: Copy): Promise<void> {
  const sending = lastFolder.then(async () => {
    await uploadCopies([folder]);
    await service.call('finishFolderUpload', { session });
  });
  lastFolder = Promise.allSettled([sending]);
  return sending;
}

interface Copying {
  copies: Copy[];
  setCopies(copies: Copy[]): void;
  /** From 0 to 1, during an upload. */
  progress?: number;
  /** For the next `start`. Tells whether there were any. */
  upload(): Promise<boolean>;
}

/** Closing the dialog ends an upload, so that no session starts after Cancel. */
export function useCopies(): Copying {
  const [copies, setCopies] = useState<Copy[]>([]);
  const [progress, setProgress] = useState<number>();
  const stopper = useRef<AbortController>(undefined);
  useEffect(() => () => stopper.current?.abort(), []);

  async function upload(): Promise<boolean> {
    if (copies.length === 0) return false;
    stopper.current = new AbortController();
    await lastFolder;
    await uploadCopies(copies, setProgress, stopper.current.signal).finally(() => setProgress(undefined));
    return true;
  }

  return { copies, setCopies, progress, upload };
}
