import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Transformer } from '@napi-rs/image';
import { tempFolder } from './temp';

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

export function saved(name, data) {
  const path = join(tempFolder(), name);
  writeFileSync(path, data);
  return path;
}
