import { randomBytes } from 'node:crypto';
import { crc32, deflateSync } from 'node:zlib';
import { Transformer } from '@napi-rs/image';

/** One red pixel. */
export const GIF = Buffer.from('R0lGODlhAQABAIAAAP8AAAAAACH5BAAAAAAALAAAAAABAAEAAAICRAEAOw==', 'base64');

/** Its left half has the colour, and its right half is white. */
export function picture(width, height, colour = [255, 0, 0]) {
  const row = Buffer.alloc(width * 4, 255).fill(Buffer.from([...colour, 255]), 0, (width >> 1) * 4);
  return Transformer.fromRgbaPixels(Buffer.alloc(width * height * 4, row), width, height);
}

export function noise(width, height) {
  return Transformer.fromRgbaPixels(randomBytes(width * height * 4), width, height);
}

/** A JPEG as a phone that was held upright saves it: to be shown a quarter turn clockwise. */
export function onItsSide(jpeg) {
  const exif = Buffer.from('ffe100224578696600004d4d002a00000008000101120003000000010006000000000000', 'hex');
  return Buffer.concat([jpeg.subarray(0, 2), exif, jpeg.subarray(2)]);
}

/** One red pixel, with further chunks by their types. */
export function redPng(depth, chunks = {}) {
  const number = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  const IHDR = Buffer.concat([number(1), number(1), Buffer.from([depth, 2, 0, 0, 0])]);
  const IDAT = deflateSync(Buffer.alloc(1 + (3 * depth) / 8).fill(255, 1, 1 + depth / 8));
  const parts = Object.entries({ IHDR, ...chunks, IDAT, IEND: Buffer.alloc(0) }).flatMap(([type, data]) => {
    const chunk = Buffer.concat([Buffer.from(type), data]);
    return [number(data.length), chunk, number(crc32(chunk))];
  });
  return Buffer.concat([Buffer.from('89504e470d0a1a0a', 'hex'), ...parts]);
}
