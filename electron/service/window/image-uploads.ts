import { appendFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { type UploadedImage, whyTooHeavy } from '#shared/app/attachments';
import { InputError } from '#shared/errors';
import type { ImageRef } from '#shared/log/content';
import { type AttachedFile, fitFile } from '../../agent/attachments/attachments';
import { ImageStore } from '../../store/content/images';
import { readThumbnail, type ServedImage } from '../../store/content/served-images';
import { ensureFolder, explainFullDisk, ifMissing, namesIn, removeFolder } from '../../store/files';
import { type Home, OWNER_ONLY } from '../../store/home';

/** A window that is closed on an unsent message leaves its images behind. */
const KEPT_MS = 7 * 24 * 60 * 60_000;

/** The images that windows have uploaded for messages that are yet to be sent. They outlast a reload. */
export class ImageUploads {
  private readonly root: string;

  constructor(home: Home) {
    this.root = join(home.root, 'unsent');
  }

  async append(upload: string, name: string, piece: Buffer): Promise<void> {
    const path = this.fileOf(upload);
    const { size = 0 } = (await stat(path).catch(ifMissing)) ?? {};
    const refusal = whyTooHeavy(name, size + piece.length);
    if (refusal) throw new InputError(refusal);
    await ensureFolder(this.folderOf(upload));
    await appendFile(path, piece, { mode: OWNER_ONLY.file }).catch((error: unknown) => {
      throw explainFullDisk(error, path);
    });
  }

  /** Refuses what cannot be attached, and gives the picture to show meanwhile. The model's is made on sending. */
  async finish(upload: string, name: string): Promise<ImageRef> {
    await this.removeOld();
    const fitted = await fitFile({ path: this.fileOf(upload), name }, 'standard');
    return new ImageStore(this.folderOf(upload)).put(fitted.data, fitted);
  }

  readThumbnail(upload: string, id: string): Promise<ServedImage | undefined> {
    const folder = this.folderOf(upload);
    return readThumbnail(new ImageStore(folder), id, folder);
  }

  /** Lends `send` their files, and removes them only if it succeeds. */
  async sendWith<T>(
    images: UploadedImage[] | undefined,
    send: (files: AttachedFile[]) => Promise<T>,
  ): Promise<T> {
    const uploaded = images ?? [];
    const sent = await send(
      uploaded.map(({ upload, name, pinned }) => ({ path: this.fileOf(upload), name, pinned })),
    );
    await Promise.allSettled(uploaded.map(({ upload }) => this.remove(upload)));
    return sent;
  }

  remove(upload: string): Promise<void> {
    return removeFolder(this.folderOf(upload));
  }

  private async removeOld(): Promise<void> {
    for (const upload of await namesIn(this.root)) {
      const stats = await stat(this.folderOf(upload)).catch(ifMissing);
      if (stats && Date.now() - stats.mtimeMs > KEPT_MS) await this.remove(upload);
    }
  }

  private folderOf(upload: string): string {
    return join(this.root, upload);
  }

  private fileOf(upload: string): string {
    return join(this.folderOf(upload), 'file');
  }
}
