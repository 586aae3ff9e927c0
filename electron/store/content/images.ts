import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '#shared/errors';
import type { ImageRef } from '#shared/log/content';
import { copyIntoSession, hasCode, isPassing, removeDrafts, writeAtomically } from '../files';

const RETRY_DELAYS_MS = [20, 100, 500];

export function sha256(data: string | Uint8Array): string {
  return createHash('sha256').update(data).digest('hex');
}

/** The file is missing or damaged. Its message completes "The image cannot be used: …". */
export class UnreadableImage extends Error {}

async function readPatiently(path: string): Promise<Buffer> {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await readFile(path);
    } catch (error) {
      if (!isPassing(error)) throw error;
      await sleep(delay);
    }
  }
  return readFile(path);
}

/** A session's pictures, one file for each distinct content. */
export class ImageStore {
  private readonly folder: string;

  constructor(
    sessionFolder: string,
    private readonly write: (path: string, data: Buffer) => Promise<void> = writeAtomically,
  ) {
    this.folder = join(sessionFolder, 'images');
  }

  async put(data: Buffer, facts: Omit<ImageRef, 'id' | 'bytes'>): Promise<ImageRef> {
    const { width, height, mediaType } = facts;
    const ref = { id: sha256(data), bytes: data.length, width, height, mediaType };
    // Written even when the name exists, which mends a damaged copy.
    await this.write(this.pathOf(ref), data);
    return ref;
  }

  /** Checks the hash, since the API rejects a whole request over one damaged image. */
  async read(ref: Pick<ImageRef, 'id' | 'mediaType'>): Promise<Buffer> {
    const data = await readPatiently(this.pathOf(ref)).catch((error: unknown) => {
      if (hasCode(error, 'ENOENT')) throw new UnreadableImage('its file is missing');
      throw new Error(`An image cannot be read just now (${messageOf(error)}). Correct that, and try again.`);
    });
    if (sha256(data) !== ref.id) throw new UnreadableImage('its file is damaged');
    return data;
  }

  copyFrom(other: ImageStore, ref: Pick<ImageRef, 'id' | 'mediaType'>): Promise<void> {
    return copyIntoSession(other.pathOf(ref), this.pathOf(ref));
  }

  /** For the holder of the session's lock, since anyone else could remove a picture on its way in. */
  removeUnfinished(): Promise<void> {
    return removeDrafts(this.folder);
  }

  pathOf({ id, mediaType }: Pick<ImageRef, 'id' | 'mediaType'>): string {
    return join(this.folder, `${id}.${mediaType.replace('image/', '')}`);
  }
}
