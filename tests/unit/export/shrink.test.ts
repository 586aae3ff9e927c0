import { Transformer } from '@napi-rs/image';
import { expect, it } from 'vitest';
import { shrink } from '../../../electron/export/shrink';
import { ImageStore } from '../../../electron/store/content/images';
import { noise } from '../../support/sessions/exported';
import { tempFolder } from '../../support/temp';

async function shrunk(rows, room) {
  const store = new ImageStore(tempFolder());
  const ref = await noise(store, rows);
  const { data, mediaType } = await shrink(await store.read(ref), ref, room);
  const { width, height } = await new Transformer(data).metadata();
  return { original: ref.bytes, bytes: data.length, mediaType, width, height };
}

it('keeps a light picture as it is', async () => {
  const { original, bytes, mediaType } = await shrunk(6, 1e6);
  expect(original).toBeGreaterThan(32_000);
  expect({ bytes, mediaType }).toEqual({ bytes: original, mediaType: 'image/png' });
});

it('encodes a heavy picture at its own size where that fits', async () => {
  expect(await shrunk(60, 1e6)).toMatchObject({ mediaType: 'image/webp', width: 1280, height: 800 });
});

it.each([1500, 9000, 40_000])('fits %i bytes, uses them, and keeps the shape', async (room) => {
  const { bytes, width, height } = await shrunk(120, room);
  expect(bytes).toBeLessThanOrEqual(room);
  expect(bytes).toBeGreaterThan(room / 8);
  expect(width / height).toBeCloseTo(1.6, 1);
});
