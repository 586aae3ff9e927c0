import { crc32, deflateSync } from 'node:zlib';
import { formatSize, type Size } from '#shared/geometry';
import type { Image, ImageRef } from '#shared/log/content';
import type { ImageStore } from '../../store/content/images';
import type { Picture } from '../exchange';
import { MAX_IMAGE_SIDE } from '../pictures';

export const USUAL_SCREEN: Size = { width: 1280, height: 800 };

const SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex');
const ONE_BIT_PALETTE = Buffer.from([1, 3, 0, 0, 0]);
const GREY = Buffer.from([0xd4, 0xd4, 0xd8]);

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

function chunk(name: string, ...fields: Buffer[]): Buffer {
  const body = Buffer.concat([Buffer.from(name), ...fields]);
  return Buffer.concat([uint32(body.length - name.length), body, uint32(crc32(body))]);
}

/** One bit a pixel, since an image library would take four bytes for each of a size that a log dictates. */
export function greyPng({ width, height }: Size): Buffer {
  const rows = Buffer.alloc((1 + Math.ceil(width / 8)) * height);
  return Buffer.concat([
    SIGNATURE,
    chunk('IHDR', uint32(width), uint32(height), ONE_BIT_PALETTE),
    chunk('PLTE', GREY),
    chunk('IDAT', deflateSync(rows)),
    chunk('IEND'),
  ]);
}

/** Stores a session's pictures, each once, and a grey stand-in for each that its log lacks. */
export class PictureStore {
  private readonly stored = new Set<string>();
  private readonly standIns = new Map<string, ImageRef>();
  private seen?: Size;
  private declared?: Size;

  constructor(private readonly images: ImageStore) {}

  /** The best guess at the size of a screenshot. */
  get screen(): Size {
    const { width, height } = this.seen ?? this.declared ?? USUAL_SCREEN;
    return { width, height };
  }

  /** Learns the size from a whole request first, as its oldest images are the ones that are missing. */
  learnScreenSize(pictures: Picture[], screen?: Size): void {
    this.seen ??= pictures.find(({ ref }) => ref)?.ref;
    if (screen && Math.max(screen.width, screen.height) <= MAX_IMAGE_SIDE) this.declared = screen;
  }

  async put(picture: Picture, kind: Image['kind']): Promise<Image> {
    const ref = await this.keep(picture);
    const { absence, detail } = picture;
    if (!absence && kind === 'screenshot') this.seen = ref;
    return { type: 'image', kind, ref, ...(absence && { absence }), ...(detail && { detail }) };
  }

  /** Stores it, or its stand-in, without adding to what is known of the screen. */
  async keep(picture: Picture): Promise<ImageRef> {
    if (!picture.ref) return this.standIn(picture.size ?? this.screen);
    const { ref } = picture;
    if (!this.stored.has(ref.id)) await this.images.put(await picture.read(), ref);
    this.stored.add(ref.id);
    return ref;
  }

  private async standIn(size: Size): Promise<ImageRef> {
    const name = formatSize(size);
    const ref =
      this.standIns.get(name) ?? (await this.images.put(greyPng(size), { ...size, mediaType: 'image/png' }));
    this.standIns.set(name, ref);
    return ref;
  }
}
