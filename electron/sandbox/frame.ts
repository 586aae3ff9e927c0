import { CompressionType, FastResizeFilter, FilterType, ResizeFit, Transformer } from '@napi-rs/image';
import type { Rect, Size } from '#shared/geometry';

export const BYTES_PER_PIXEL = 4;

export interface Frame extends Size {
  /** Opaque RGBA, row by row. */
  pixels: Buffer;
}

export type Encoding = { format: 'png' } | { format: 'jpeg'; quality: number };

function open({ pixels, width, height }: Frame): Transformer {
  return Transformer.fromRgbaPixels(pixels, width, height);
}

export function encodeFrame(frame: Frame, encoding: Encoding): Promise<Buffer> {
  return encoding.format === 'png'
    ? open(frame).png({ compressionType: CompressionType.Default, filterType: FilterType.Up })
    : open(frame).jpeg(encoding.quality);
}

export async function decodeFrame(file: Buffer): Promise<Frame> {
  const { width, height } = await new Transformer(file).metadata();
  // Full opacity changes nothing but gives a JPEG the alpha channel that a frame has.
  return { width, height, pixels: await new Transformer(file).opacity(1).rawPixels() };
}

export async function resizeFrame(frame: Frame, { width, height }: Size): Promise<Frame> {
  if (width === frame.width && height === frame.height) return frame;
  const pixels = await open(frame)
    .fastResize({ width, height, fit: ResizeFit.Fill, filter: FastResizeFilter.Lanczos3 })
    .rawPixels();
  return { width, height, pixels };
}

export function cropFrame(frame: Frame, { x, y, width, height }: Rect): Frame {
  const stride = width * BYTES_PER_PIXEL;
  const pixels = Buffer.alloc(stride * height);
  for (let row = 0; row < height; row++) {
    const start = ((y + row) * frame.width + x) * BYTES_PER_PIXEL;
    frame.pixels.copy(pixels, row * stride, start, start + stride);
  }
  return { width, height, pixels };
}
