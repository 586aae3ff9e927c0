import { ATTACHMENT_LIMITS } from '#shared/app/attachments';
import { InputError } from '#shared/errors';
import { formatSize, type Size } from '#shared/geometry';
import type { ImageRef } from '#shared/log/content';
import { LARGE_SIDE } from '#shared/models/limits';
import { fitToTier, type ImageTier } from '#shared/models/vision';
import { BYTES_PER_PIXEL, encodeFrame, type Frame, resizeFrame } from '../../sandbox/frame';

/** A pinned image is uploaded with every request, so a heavier one is encoded again. */
const HEAVY_BYTES = 1_500_000;
const JPEG_QUALITY = 85;
const START_OF_SCAN = 0xda;
const END_OF_JPEG = Buffer.from([0xff, 0xd9]);
const SIGNATURE = /^(\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP)/s;
/** What each format names its EXIF data, XMP data and animation. A chance match only costs an encoding. */
const EXTRAS = ['Exif\0', 'eXIf', 'EXIF', 'xmpmeta', 'acTL', 'ANIM'];
const PNG_DEPTH_AT = 24;

/** An image as the model gets it. */
export interface FittedImage extends Omit<ImageRef, 'id' | 'bytes'> {
  data: Buffer;
  /** The file's own size, turned upright. */
  original: Size;
}

interface Decoded {
  frame: Frame;
  original: Size;
}

/** Whether a file begins as a PNG, JPEG, GIF or WebP does. */
export function looksLikeImage(start: Buffer): boolean {
  return SIGNATURE.test(start.toString('latin1', 0, 12));
}

function damaged(name: string, cause?: unknown): InputError {
  return new InputError(`${name} is damaged or cut short, so it cannot be read as an image. Save it again.`, {
    cause,
  });
}

/** Looks past the segments at the start, since a camera's thumbnail among them has an end of its own. */
function isWholeJpeg(data: Buffer): boolean {
  let at = 2;
  while (at + 4 <= data.length && data[at] === 0xff && data[at + 1] !== START_OF_SCAN)
    at += data[at + 1] === 0xff ? 1 : 2 + data.readUInt16BE(at + 2);
  return data.includes(END_OF_JPEG, at);
}

/** Whether the file is one still picture of 8 bits, with nothing that can turn it or say where it was taken. */
function isPlain(data: Buffer, mediaType: ImageRef['mediaType']): boolean {
  if (mediaType === 'image/gif' || (mediaType === 'image/png' && data[PNG_DEPTH_AT] === 16)) return false;
  return !EXTRAS.some((name) => data.includes(name));
}

/** Reads only the header, so that a huge picture is refused before it takes any memory. */
export async function checkImageFile(data: Buffer, name: string): Promise<ImageRef['mediaType']> {
  const { imageDimensionsFromData } = await import('image-dimensions');
  if (!looksLikeImage(data))
    throw new InputError(`${name} is not a PNG, JPEG, GIF or WebP image. Save it as one of those.`);
  const header = imageDimensionsFromData(data);
  if (!header?.width || !header.height || header.type === 'avif' || header.type === 'heic')
    throw damaged(name);
  if (header.width * header.height > ATTACHMENT_LIMITS.pixels)
    throw new InputError(
      `${name} is ${formatSize(header)}, and an image may have ${ATTACHMENT_LIMITS.pixels / 1e6} million pixels. Save a smaller copy.`,
    );
  // The decoder would fill the rest with grey, and say nothing.
  if (header.type === 'jpeg' && !isWholeJpeg(data)) throw damaged(name);
  return `image/${header.type}`;
}

/** One side over `LARGE_SIDE` would cap every request that holds the image at 20 images. */
function sizeFor(size: Size, tier: ImageTier): Size {
  const scale = Math.min(1, LARGE_SIDE / Math.max(size.width, size.height));
  const scaled = (side: number): number => Math.max(1, Math.round(side * scale));
  return fitToTier({ width: scaled(size.width), height: scaled(size.height) }, tier);
}

/** Only the first frame, which our other decoder cannot read. */
async function decodeGif(data: Buffer, tier: ImageTier): Promise<Decoded> {
  const { decompressFrame, parseGIF } = await import('gifuct-js');
  const gif = parseGIF(new Uint8Array(data).buffer);
  const original = { width: gif.lsd.width, height: gif.lsd.height };
  const first = gif.frames.find((frame) => 'image' in frame);
  if (!first) throw new Error('It has no frame.');
  const { left, top, width, height } = first.image.descriptor;
  if (left + width > original.width || top + height > original.height)
    throw new Error('Its frame lies outside it.');
  const { patch } = decompressFrame(first, gif.gct, true);
  const pixels = Buffer.alloc(original.width * original.height * BYTES_PER_PIXEL);
  const stride = width * BYTES_PER_PIXEL;
  for (let row = 0; row < height; row++)
    pixels.set(
      patch.subarray(row * stride, (row + 1) * stride),
      ((top + row) * original.width + left) * BYTES_PER_PIXEL,
    );
  return { frame: await resizeFrame({ ...original, pixels }, sizeFor(original, tier)), original };
}

async function decode(data: Buffer, tier: ImageTier): Promise<Decoded> {
  const { FastResizeFilter, ResizeFit, Transformer } = await import('@napi-rs/image');
  const image = new Transformer(data);
  const { width, height, orientation = 1 } = await image.metadata(true);
  // EXIF's orientations 5 to 8 lie on their side.
  const original = orientation >= 5 ? { width: height, height: width } : { width, height };
  const size = sizeFor(original, tier);
  const pixels = await image
    .rotate()
    .fastResize({ ...size, fit: ResizeFit.Fill, filter: FastResizeFilter.Lanczos3 })
    .rawPixels();
  return { frame: { ...size, pixels }, original };
}

/** JPEG has no transparency, and dropping it would show whatever colour lay beneath. */
function onWhite(frame: Frame): Frame {
  const pixels = Buffer.alloc(frame.pixels.length, 255);
  for (let at = 0; at < pixels.length; at += BYTES_PER_PIXEL) {
    const opacity = (frame.pixels[at + 3] ?? 255) / 255;
    for (let channel = at; channel < at + 3; channel++)
      pixels[channel] = 255 - (255 - (frame.pixels[channel] ?? 0)) * opacity;
  }
  return { ...frame, pixels };
}

/** Turns a file upright and scales it to what a model takes. A light one that needs neither keeps its bytes. */
export async function fitImage(data: Buffer, name: string, tier: ImageTier): Promise<FittedImage> {
  const mediaType = await checkImageFile(data, name);
  const decoding = mediaType === 'image/gif' ? decodeGif(data, tier) : decode(data, tier);
  const { frame, original } = await decoding.catch((error: unknown) => Promise.reject(damaged(name, error)));
  const sizes = { width: frame.width, height: frame.height, original };
  if (formatSize(frame) === formatSize(original) && data.length <= HEAVY_BYTES && isPlain(data, mediaType))
    return { ...sizes, data, mediaType };
  const png = mediaType === 'image/jpeg' ? undefined : await encodeFrame(frame, { format: 'png' });
  if (png && png.length <= HEAVY_BYTES) return { ...sizes, data: png, mediaType: 'image/png' };
  const jpeg = await encodeFrame(onWhite(frame), { format: 'jpeg', quality: JPEG_QUALITY });
  return { ...sizes, data: jpeg, mediaType: 'image/jpeg' };
}

/** Such as "4032×3024, scaled to 1270×952". */
export function describeSize(image: FittedImage): string {
  const [before, after] = [formatSize(image.original), formatSize(image)];
  return before === after ? before : `${before}, scaled to ${after}`;
}
