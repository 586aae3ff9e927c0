import type { ImageRef } from '#shared/log/content';
import type { ServedImage } from '../store/content/served-images';

/** A picture this light gains too little to be worth encoding again. */
const LIGHT_BYTES = 64_000;
const QUALITY = { full: 75, reduced: 55 };
/** About what a plain screenshot takes as WebP. With less room, an attempt at full size would be wasted. */
const BYTES_PER_PIXEL = 0.017;
const NARROWEST = 32;

async function encode(data: Buffer, ref: ImageRef, width: number): Promise<Buffer> {
  const { Transformer } = await import('@napi-rs/image');
  const picture = new Transformer(data);
  if (width >= ref.width) return picture.webp(QUALITY.full);
  const height = Math.ceil((ref.height * width) / ref.width);
  return picture.fastResize({ width, height }).webp(QUALITY.reduced);
}

function narrowed(width: number, factor: number): number {
  return Math.max(NARROWEST, Math.floor(width * factor));
}

/** The picture in at most `room` bytes: at its own size if that fits, and otherwise scaled down. */
export async function shrink(data: Buffer, ref: ImageRef, room: number): Promise<ServedImage> {
  const original = { data, mediaType: ref.mediaType };
  if (data.length <= Math.min(room, LIGHT_BYTES)) return original;

  const expected = Math.min(data.length, ref.width * ref.height * BYTES_PER_PIXEL);
  // A screenshot's bytes are in its edges, so they fall more slowly than its area. A near miss costs
  // a whole encoding, so the guess aims low.
  let width = expected > room ? narrowed(ref.width, 0.85 * (room / expected) ** 0.75) : ref.width;
  let webp = await encode(data, ref, width);
  if (data.length <= Math.min(room, webp.length)) return original;
  while (webp.length > room && width > NARROWEST) {
    // What is still too heavy is like a photograph, whose bytes go with the area.
    width = narrowed(width, Math.min(0.9, Math.sqrt(room / webp.length)));
    webp = await encode(data, ref, width);
  }
  return { data: webp, mediaType: 'image/webp' };
}
