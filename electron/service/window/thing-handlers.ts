import { createReadStream } from 'node:fs';
import { appendFile, mkdir, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Handlers } from '#shared/app/contract';
import { COPY_LIMITS, exceeds, tooMuchToCopy } from '#shared/app/things';
import { InputError } from '#shared/errors';
import { explainFullDisk, namesIn } from '../../store/files';
import type { Home } from '../../store/home';
import { ProfileStore } from '../../store/profiles';
import type { Download } from '../api';
import { createUpload, type Upload } from '../imports/upload';
import type { SavingParts } from '../things/saving';
import type { Tickets } from '../tickets';

type ThingHandlers = Pick<Handlers, 'offerFolder' | 'saveProfile' | 'listProfiles' | 'deleteProfile'>;

const BROKEN_OFF = 'The upload broke off. Choose Start again.';

/** The files that a window has uploaded for its next session or sweep. */
export class UploadedCopies {
  private upload?: Upload;
  private paths = new Set<string>();
  private bytes = 0;

  constructor(private readonly home: Home) {}

  async begin(): Promise<undefined> {
    await this.discard();
    this.upload = await createUpload(this.home);
  }

  /** With no piece, the path is a folder's. A browser tells no modes, so a script is known by its first line. */
  async append(path: string, piece?: Buffer): Promise<undefined> {
    if (!this.upload) throw new InputError(BROKEN_OFF);
    this.bytes += piece?.length ?? 0;
    if (exceeds({ bytes: this.bytes, files: this.paths.add(path).size }, COPY_LIMITS))
      throw new InputError(tooMuchToCopy(path));
    const target = join(this.upload.folder, path);
    try {
      await mkdir(piece ? dirname(target) : target, { recursive: true });
      if (piece)
        await appendFile(target, piece, { mode: piece.toString('latin1', 0, 2) === '#!' ? 0o755 : 0o644 });
    } catch (error) {
      throw explainFullDisk(error, target);
    }
  }

  /** Lends `work` their paths on this machine, and then discards them. */
  use<T>(work: (paths: string[]) => Promise<T>): Promise<T> {
    return this.useFolder(async (folder) => work((await namesIn(folder)).map((name) => join(folder, name))));
  }

  async useFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
    if (!this.upload) throw new InputError(BROKEN_OFF);
    return work(this.upload.folder).finally(() => this.discard());
  }

  async discard(): Promise<void> {
    const { upload } = this;
    [this.upload, this.paths, this.bytes] = [undefined, new Set(), 0];
    await upload?.remove();
  }
}

/** Saves folders and profiles from a desktop. */
export function thingHandlers(parts: SavingParts & { downloads: Tickets<Download> }): ThingHandlers {
  const { home, downloads } = parts;
  const profiles = new ProfileStore(home);
  return {
    async offerFolder({ session, path }) {
      const { savedName, saveToZip } = await import('../things/saving');
      const { folder, remove } = await createUpload(home);
      const discard = (): void => void remove().catch(console.error);
      const zip = join(folder, 'folder.zip');
      try {
        const saved = await saveToZip(parts, session, path, zip);
        const name = `${
          savedName(path)
            .replace(/[^A-Za-z0-9]+/g, '-')
            .replace(/^-|-$/g, '') || 'folder'
        }.zip`;
        const open: Download['open'] = () => createReadStream(zip).once('close', discard);
        const { size: bytes } = await stat(zip);
        return { ...saved, name, ticket: downloads.issue({ name, bytes, open }, discard) };
      } catch (error) {
        await remove();
        throw error;
      }
    },
    async saveProfile({ session, name, replace }) {
      const { saveProfile } = await import('../things/saving');
      return saveProfile(parts, session, name, replace);
    },
    listProfiles: () => profiles.list(),
    async deleteProfile({ name }) {
      await profiles.delete(name);
    },
  };
}
