import type { Rect, Size } from '#shared/geometry';
import { BYTES_PER_PIXEL, cropFrame, type Frame, resizeFrame } from '../sandbox/frame';
import { boundsOf, changedRegions } from './changed-regions';

const NAMED_REGIONS = 5;
/** Enough of the surroundings to tell where a change is. */
const MARGIN = 32;
/** 240 tokens at most, against 1,334 for a screenshot at 1280×800. */
const PICTURE = { width: 560, height: 336 };
const DIVIDER = { thickness: 4, colour: Buffer.from([255, 0, 255, 255]) };

export interface Change {
  text: string;
  /** The changed area, before and then after. Absent when nothing changed. */
  picture?: Frame;
}

function nameRegions(regions: Rect[]): string {
  const named = regions
    .slice(0, NAMED_REGIONS)
    .map(({ x, y, width, height }) => `[${x}, ${y}, ${x + width}, ${y + height}]`);
  const more = regions.length > NAMED_REGIONS ? ` and ${regions.length - NAMED_REGIONS} smaller` : '';
  return `Changed since the previous screenshot, as [left, top, right, bottom]: ${named.join(', ')}${more}.`;
}

function withMargin({ x, y, width, height }: Rect, screen: Size): Rect {
  const [left, top] = [Math.max(0, x - MARGIN), Math.max(0, y - MARGIN)];
  const [right, bottom] = [
    Math.min(screen.width, x + width + MARGIN),
    Math.min(screen.height, y + height + MARGIN),
  ];
  return { x: left, y: top, width: right - left, height: bottom - top };
}

function join(first: Frame, second: Frame, stacked: boolean): Frame {
  const offset = stacked
    ? { x: 0, y: first.height + DIVIDER.thickness }
    : { x: first.width + DIVIDER.thickness, y: 0 };
  const [width, height] = [offset.x + second.width, offset.y + second.height];
  const pixels = Buffer.alloc(width * height * BYTES_PER_PIXEL, DIVIDER.colour);
  const stride = first.width * BYTES_PER_PIXEL;
  for (let row = 0; row < first.height; row++) {
    const source = [row * stride, (row + 1) * stride] as const;
    first.pixels.copy(pixels, row * width * BYTES_PER_PIXEL, ...source);
    second.pixels.copy(pixels, ((offset.y + row) * width + offset.x) * BYTES_PER_PIXEL, ...source);
  }
  return { width, height, pixels };
}

/** Side by side or one above the other, whichever shrinks the area less. */
async function beforeAndAfter(before: Frame, after: Frame, area: Rect): Promise<Frame> {
  const half = (length: number): number => (length - DIVIDER.thickness) / 2;
  const across = Math.min(1, half(PICTURE.width) / area.width, PICTURE.height / area.height);
  const down = Math.min(1, PICTURE.width / area.width, half(PICTURE.height) / area.height);
  const shrink = (length: number): number => Math.max(1, Math.floor(length * Math.max(across, down)));
  const size = { width: shrink(area.width), height: shrink(area.height) };
  const panel = (frame: Frame): Promise<Frame> => resizeFrame(cropFrame(frame, area), size);
  return join(...(await Promise.all([panel(before), panel(after)])), down > across);
}

export async function describeChange(before: Frame, after: Frame): Promise<Change> {
  const regions = changedRegions(before, after);
  if (regions.length === 0) return { text: 'Nothing has changed since the previous screenshot.' };
  const picture = await beforeAndAfter(before, after, withMargin(boundsOf(regions), after));
  return { text: nameRegions(regions), picture };
}
