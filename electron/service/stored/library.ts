import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '#shared/errors';
import { SessionId } from '#shared/log/events';
import type { Origin } from '#shared/log/other-agent';
import { SAMPLES } from '#shared/log/samples';
import type { ModelOverrides } from '#shared/models/models';
import { appPaths } from '../../paths';
import type { Home } from '../../store/home';
import { LogReader, logPath } from '../../store/log-reader';
import { Listing, type Shelf } from './listing';

export type { Shelf };

/** Every session that can be opened: the stored ones, the samples, and folders named by the user. */
export class Library {
  private readonly elsewhere = new Map(SAMPLES.map((id) => [id, join(appPaths.resources, id)]));
  private listing?: Listing;

  constructor(private readonly home: Home) {}

  folderOf(id: string): string {
    this.dropVanished();
    const folder = this.elsewhere.get(id) ?? join(this.home.sessions, id);
    if (SessionId.safeParse(id).success && existsSync(logPath(folder))) return folder;
    throw new InputError(
      `There is no session or session folder named "${id}". \`afterimage list\` shows the sessions.`,
    );
  }

  /** Takes a session's id, its folder or its log, and returns the id. */
  async resolve(source: string): Promise<string> {
    const path = resolve(source);
    const folder = basename(path) === basename(logPath(path)) ? dirname(path) : path;
    if (!existsSync(logPath(folder))) {
      this.folderOf(source);
      return source;
    }
    const reader = new LogReader(folder);
    await reader.read();
    this.elsewhere.set(reader.header.id, folder);
    return reader.header.id;
  }

  /** Undefined for a session of our own. */
  async originOf(id: string): Promise<Origin | undefined> {
    const reader = new LogReader(this.folderOf(id));
    await reader.checkHeader();
    return reader.header.origin;
  }

  /** Lets go of what earlier listings learned. */
  forget(): void {
    this.listing = undefined;
  }

  /** The very same object for as long as nothing can have changed. */
  list(models: ModelOverrides): Promise<Shelf> {
    if (!this.listing || !isDeepStrictEqual(models, this.listing.models)) {
      this.listing = new Listing(this.home, models);
    }
    this.dropVanished();
    return this.listing.read(this.elsewhere);
  }

  /** A named folder that has gone must not hide a stored session with its id. */
  private dropVanished(): void {
    for (const [id, folder] of this.elsewhere) {
      if (existsSync(logPath(join(this.home.sessions, id))) && !existsSync(logPath(folder)))
        this.elsewhere.delete(id);
    }
  }
}
