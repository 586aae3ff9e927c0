import { truncateSync } from 'node:fs';
import { Transformer } from '@napi-rs/image';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { InputError } from '#shared/errors';
import { checkAttachments, filesAt } from '../../../electron/agent/attachments/attachments';
import { fitImage } from '../../../electron/agent/attachments/image-file';
import { decodeFrame } from '../../../electron/sandbox/frame';
import { GIF, noise, onItsSide, picture, redPng } from '../../support/sessions/image-files';
import { saved, tempFolder } from '../../support/temp';

async function colourAt({ data }, x, y) {
  const { pixels, width } = await decodeFrame(data);
  const at = (y * width + x) * 4;
  return [...pixels.subarray(at, at + 3)].map((value) => Math.round(value / 255));
}

describe('an image file', () => {
  it.each(['png', 'jpeg', 'webp'])('keeps its bytes as a small %s, whatever its name', async (format) => {
    const data = await picture(40, 20)[format]();
    expect(await fitImage(data, 'a.gif', 'standard')).toMatchObject({
      data,
      mediaType: `image/${format}`,
      width: 40,
    });
  });

  it('is its first frame as a GIF', async () => {
    const fitted = await fitImage(GIF, 'a.gif', 'standard');
    expect(fitted.mediaType).toBe('image/png');
    expect(await colourAt(fitted, 0, 0)).toEqual([1, 0, 0]);
  });

  it.each([
    ['16 bits', redPng(16)],
    ['EXIF data', redPng(8, { eXIf: Buffer.from('4d4d002a00000008000000000000', 'hex') })],
    ['XMP data', redPng(8, { iTXt: Buffer.from('XML:com.adobe.xmp\0\0\0\0\0<x:xmpmeta/>') })],
    ['an animation', redPng(8, { acTL: Buffer.from('0000000100000000', 'hex') })],
  ])('is only its picture as a PNG with %s', async (_, data) => {
    const fitted = await fitImage(data, 'a.png', 'standard');
    expect(fitted.data).toEqual((await fitImage(GIF, 'a.gif', 'standard')).data);
  });

  it('is refused when cut short, though its thumbnail is whole', async () => {
    const jpeg = await noise(99, 99).jpeg();
    const thumbnail = Buffer.from('ffe10006ffd8ffd9', 'hex');
    const photo = Buffer.concat([jpeg.subarray(0, 2), thumbnail, jpeg.subarray(2)]);
    expect(await fitImage(photo, 'a.jpg', 'standard')).toMatchObject({ width: 99 });
    await expect(fitImage(photo.subarray(0, -999), 'a.jpg', 'standard')).rejects.toThrow('cut short');
  });

  it('is turned upright, scaled for the model, and loses its EXIF data', async () => {
    const photo = onItsSide(await picture(2400, 1200).jpeg());
    const fitted = await fitImage(photo, 'a.jpg', 'standard');
    expect(fitted).toMatchObject({ width: 784, height: 1568, original: { width: 1200, height: 2400 } });
    expect(await decodeFrame(fitted.data)).toMatchObject({ width: 784, height: 1568 });
    expect([await colourAt(fitted, 700, 100), await colourAt(fitted, 100, 1400)]).toEqual([
      [1, 0, 0],
      [1, 1, 1],
    ]);
    expect(fitted.data.includes('Exif')).toBe(false);
    expect(await fitImage(photo, 'a.jpg', 'high')).toMatchObject({ width: 1000, height: 2000 });
  });

  it('is scaled when grey, and becomes a JPEG when heavy', async () => {
    const grey = await new Transformer(await picture(3000, 10, [0, 0, 0]).jpeg()).grayscale().png();
    expect(await colourAt(await fitImage(grey, 'a', 'standard'), 1500, 2)).toEqual([1, 1, 1]);
    const heavy = await fitImage(await noise(800, 800).png(), 'a', 'standard');
    expect(heavy).toMatchObject({ mediaType: 'image/jpeg', width: 800 });
  });

  it('is refused by name', async () => {
    const png = await picture(4, 4).png();
    const [large, vast] = [saved(png, 'large.png'), Buffer.from(png)];
    truncateSync(large, 31_000_000);
    for (const at of [16, 20]) vast.writeUInt32BE(9000, at);
    const refused = (paths) => expect(checkAttachments(filesAt(paths))).rejects;
    await refused([large]).toThrow('large.png is 31 MB, and an image may be 30 MB');
    await refused([saved(vast, 'vast.png')]).toThrow(
      /vast.png is 9000.9000, and an image may have 64 million/,
    );
    await refused([saved('Hello', 'notes.png')]).toThrow('notes.png is not a PNG, JPEG, GIF or WebP');
    await refused([saved((await picture(99, 99).jpeg()).subarray(0, -9), 'cut.jpg')]).toThrow(
      'cut.jpg is damaged',
    );
    await refused([`${large}.gone`]).toThrow(/no file at .*large.png.gone/);
    await refused([tempFolder()]).toThrow('is not a file');
    await refused([...Array(20).fill('a.png'), 'last.png']).toThrow('takes 20 images. Send last.png');
  });

  it('is either read or refused when cut short or changed', async () => {
    const files = [
      GIF,
      ...(await Promise.all(['png', 'jpeg', 'webp'].map((format) => picture(9, 9)[format]()))),
    ];
    const damage = fc.tuple(fc.constantFrom(...files), fc.nat(), fc.option(fc.nat(255)));
    await fc.assert(
      fc.asyncProperty(damage, async ([file, place, byte]) => {
        const at = place % file.length;
        const data = byte === null ? file.subarray(0, at) : Buffer.from(file).fill(byte, at, at + 1);
        const result = await fitImage(data, 'a', 'standard').catch((error) => error);
        if (result instanceof Error) expect(result).toBeInstanceOf(InputError);
        else
          expect(await decodeFrame(result.data)).toMatchObject({
            width: result.width,
            height: result.height,
          });
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});
