import { JsColorType, Transformer } from '@napi-rs/image';
import type { Point } from '#shared/geometry';

const POINTER_REACH = 32;
/** A blinking caret has about 20. */
const TOLERATED_PIXELS = 50;

async function decode(png: Buffer) {
  const { width, colorType } = await new Transformer(png).metadata();
  const pixels = await new Transformer(png).rawPixels();
  const stride = colorType === JsColorType.Rgba8 ? 4 : 3;
  return {
    width,
    area: pixels.length / stride,
    colour: (index: number) => pixels.readUIntBE(index * stride, 3),
  };
}

/** Whether two screenshots show the same, but for a caret and the pointer, which each method draws its own way. */
export async function lookAlike(first: Buffer, second: Buffer, pointer: Point): Promise<boolean> {
  const [a, b] = await Promise.all([decode(first), decode(second)]);
  let differing = 0;
  for (let index = 0; index < a.area; index++) {
    if (a.colour(index) === b.colour(index)) continue;
    const [x, y] = [index % a.width, Math.floor(index / a.width)];
    if (Math.max(Math.abs(x - pointer.x), Math.abs(y - pointer.y)) > POINTER_REACH) differing++;
  }
  return differing <= TOLERATED_PIXELS;
}
