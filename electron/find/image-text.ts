import { readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Lines, type Reading } from '#shared/find/reading';
import type { ImageRef } from '#shared/log/content';
import { appPaths } from '../paths';
import { ImageStore, UnreadableImage } from '../store/content/images';
import { claimFolder, ensureFolder } from '../store/files';
import { type Home, OWNER_ONLY } from '../store/home';
import { parseJson } from '../store/json';
import { Readers } from './readers';

const CACHE_NAME = 'image-text';
/** Raise it when pictures are read better, so that they are read again. */
const EDITION = 1;

const readers = new Readers();

function pathOf(folder: string, id: string): string {
  return join(folder, `${id}.${EDITION}.json`);
}

/** The text in a session's pictures. Each is read once, and the result is kept in a folder that is safe to delete. */
export class ImageText {
  private readonly images: ImageStore;
  private readonly isStored: boolean;
  private readonly cache: string;
  /** Where readings are looked for. A sample may come with its own, so that a first search is quick. */
  private readonly sources: string[];

  constructor(home: Home, sessionFolder: string) {
    this.images = new ImageStore(sessionFolder);
    this.isStored = dirname(sessionFolder) === home.sessions;
    // A sample, and a folder that the user named, are not ours to write in.
    this.cache = join(this.isStored ? sessionFolder : home.root, CACHE_NAME);
    const isBundled = dirname(sessionFolder) === appPaths.resources;
    this.sources = isBundled ? [join(sessionFolder, CACHE_NAME), this.cache] : [this.cache];
  }

  /** Undefined unless it has been read, and the record of that is whole. */
  async known(id: string): Promise<Reading | undefined> {
    for (const folder of this.sources) {
      const json = await readFile(pathOf(folder, id), 'utf8').catch(() => '');
      const lines = Lines.safeParse(parseJson(json)).data;
      if (lines) return { lines };
    }
    return undefined;
  }

  async read(image: ImageRef, signal: AbortSignal): Promise<Reading> {
    const known = await this.known(image.id);
    if (known) return known;
    try {
      const reading = await readers.read(await this.images.read(image), signal);
      if ('lines' in reading) await this.keep(image.id, reading.lines);
      return reading;
    } catch (error) {
      if (error instanceof UnreadableImage) return { problem: error.message };
      throw error;
    }
  }

  /** Takes over what has been read of these pictures in another session. */
  async copyFrom(other: ImageText, ids: Iterable<string>): Promise<void> {
    for (const id of ids) {
      const known = await other.known(id);
      if (known && 'lines' in known) await this.keep(id, known.lines);
    }
  }

  private async keep(id: string, lines: Lines): Promise<void> {
    try {
      // A session that was deleted meanwhile must not get its folder back.
      await (this.isStored ? claimFolder : ensureFolder)(this.cache);
      await writeFile(pathOf(this.cache, id), JSON.stringify(lines), { mode: OWNER_ONLY.file });
    } catch {
      // A full or read-only disk only makes the next search slower.
    }
  }
}
