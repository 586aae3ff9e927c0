import { Transformer } from '@napi-rs/image';
import { applyPalette, GIFEncoder, quantize } from 'gifenc';

export interface Frame {
  png: Buffer;
  ms: number;
}

/** The palette's last place, which lets the frame before show through. */
const UNCHANGED = 255;
const KEEP_PREVIOUS_FRAME = 1;
/** Choosing the palette from every pixel would take longer and look the same. */
const SAMPLE_EVERY = 7;

async function pixelsOf(png: Buffer): Promise<Uint32Array> {
  const raw = await new Transformer(png).rawPixels();
  const { width, height } = await new Transformer(png).metadata();
  const channels = raw.length / (width * height);
  return new Uint32Array(width * height).map((_, at) => 0xff000000 | raw.readUIntLE(at * channels, 3));
}

/** A GIF that loops. Its frames share a palette, so that each need hold only what changed. */
export async function encodeGif(frames: Frame[]): Promise<Uint8Array> {
  const { width, height } = await new Transformer(frames[0].png).metadata();
  const pictures = await Promise.all(frames.map(({ png }) => pixelsOf(png)));
  const sample = Buffer.concat(
    pictures.map((pixels) => new Uint8Array(pixels.filter((_, at) => at % SAMPLE_EVERY === 0).buffer)),
  );
  const palette = quantize(new Uint8Array(sample), UNCHANGED);
  const gif = GIFEncoder();
  for (const [index, pixels] of pictures.entries()) {
    const before = pictures[index - 1];
    const colours = applyPalette(new Uint8Array(pixels.buffer), palette);
    const changes = colours.map((colour, at) => (pixels[at] === before?.[at] ? UNCHANGED : colour));
    gif.writeFrame(changes, width, height, {
      palette: before ? undefined : palette,
      delay: frames[index].ms,
      transparent: Boolean(before),
      transparentIndex: UNCHANGED,
      dispose: KEEP_PREVIOUS_FRAME,
    });
  }
  gif.finish();
  return gif.bytes();
}
