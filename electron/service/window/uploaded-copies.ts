import { appendFile, mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { COPY_LIMITS, exceeds, tooMuchToCopy } from '#shared/desktop/things';
import { InputError } from '#shared/errors';
import { explainFullDisk, namesIn } from '../../store/files';
import type { Home } from '../../store/home';
import { holdStaging, type Staging } from '../../store/staging';

const BROKEN_OFF = 'The upload broke off. Choose Start again.';

/** The files that a window has uploaded for its next session or sweep. */
export class UploadedCopies {
  private upload?: Staging;
  private paths = new Set<string>();
  private bytes = 0;

  constructor(private readonly home: Home) {}

  async begin(): Promise<undefined> {
    await this.discard();
    this.upload = await holdStaging(this.home);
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
