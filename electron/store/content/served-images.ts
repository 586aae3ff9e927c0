import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ImageRef } from '#shared/log/content';
import { ifMissing, writeAtomically } from '../files';
import { type ImageStore, UnreadableImage } from './images';

const THUMBNAIL = { width: 256, quality: 70 };

export interface ServedImage {
  data: Buffer;
  mediaType: string;
}

/** A page names an image by its id alone, so each kind of file is tried. */
export async function readFull(images: ImageStore, id: string): Promise<ServedImage | undefined> {
  for (const mediaType of ImageRef.shape.mediaType.options) {
    try {
      return { data: await images.read({ id, mediaType }), mediaType };
    } catch (error) {
      if (!(error instanceof UnreadableImage)) throw error;
    }
  }
  return undefined;
}

/** Made on first use and kept in `cache`. The original is still read, so that a lost one shows as lost. */
export async function readThumbnail(
  images: ImageStore,
  id: string,
  cache: string,
): Promise<ServedImage | undefined> {
  const full = await readFull(images, id);
  if (!full) return undefined;
  const path = join(cache, `${id}.webp`);
  let data: Buffer | undefined = await readFile(path).catch(ifMissing);
  if (!data) {
    const { ResizeFit, Transformer } = await import('@napi-rs/image');
    const picture = new Transformer(full.data);
    const { width, height } = await picture.metadata();
    // Never enlarged, since an attachment can be a sliver.
    if (width > THUMBNAIL.width)
      picture.fastResize({
        width: THUMBNAIL.width,
        height: Math.ceil((height * THUMBNAIL.width) / width),
        fit: ResizeFit.Fill,
      });
    data = await picture.webp(THUMBNAIL.quality);
    await writeAtomically(path, data);
  }
  return { data, mediaType: 'image/webp' };
}
