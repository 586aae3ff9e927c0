import { Transformer } from '@napi-rs/image';
import type { ImageRef } from '#shared/content';
import type { ServedImage } from '../../store/served-images';

/** A picture this light gains too little to be worth encoding again. */
const LIGHT_BYTES = 32_000;
const QUALITY = { full: 75, reduced: 55 };
const NARROWEST = 32;

/** The picture in at most `room` bytes: at its own size if that fits, and otherwise scaled down. */
export async function shrink(data: Buffer, ref: ImageRef, room: number): Promise<ServedImage> {
  const original = { data, mediaType: ref.mediaType };
  if (data.length <= Math.min(room, LIGHT_BYTES)) return original;

  let { width } = ref;
  let webp = await new Transformer(data).webp(QUALITY.full);
  if (data.length <= Math.min(room, webp.length)) return original;
  while (webp.length > room && width > NARROWEST) {
    // Bytes go roughly with the area.
    width = Math.max(NARROWEST, Math.floor(width * Math.min(0.9, Math.sqrt(room / webp.length))));
    const height = Math.ceil((ref.height * width) / ref.width);
    webp = await new Transformer(data).fastResize({ width, height }).webp(QUALITY.reduced);
  }
  return { data: webp, mediaType: 'image/webp' };
}
