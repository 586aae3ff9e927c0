import type { Rect } from '#shared/geometry';
import { BYTES_PER_PIXEL, type Frame } from '../sandbox/frame';

/** Regions are found to this many pixels. */
const CELL = 8;
/** Changes closer than this, such as the words of a line, are one region. */
const GAP = 24;

export function boundsOf(rects: Rect[]): Rect {
  const x = Math.min(...rects.map((rect) => rect.x));
  const y = Math.min(...rects.map((rect) => rect.y));
  const right = Math.max(...rects.map((rect) => rect.x + rect.width));
  const bottom = Math.max(...rects.map((rect) => rect.y + rect.height));
  return { x, y, width: right - x, height: bottom - y };
}

function areNear(a: Rect, b: Rect): boolean {
  const both = boundsOf([a, b]);
  return both.width <= a.width + b.width + GAP && both.height <= a.height + b.height + GAP;
}

function absorb(regions: Rect[], rect: Rect): Rect[] {
  const near = regions.filter((region) => areNear(region, rect));
  if (near.length === 0) return [...regions, rect];
  return absorb(
    regions.filter((region) => !near.includes(region)),
    boundsOf([rect, ...near]),
  );
}

export function differsWithin(before: Frame, after: Frame, { x, y, width, height }: Rect): boolean {
  for (let row = y; row < y + height; row++) {
    const start = (row * after.width + x) * BYTES_PER_PIXEL;
    const end = start + width * BYTES_PER_PIXEL;
    if (after.pixels.compare(before.pixels, start, end, start, end) !== 0) return true;
  }
  return false;
}

/** Rectangles that cover every pixel in which two frames of one size differ, largest first. */
export function changedRegions(before: Frame, after: Frame): Rect[] {
  let regions: Rect[] = [];
  for (let y = 0; y < after.height; y += CELL) {
    const band = { x: 0, y, width: after.width, height: Math.min(CELL, after.height - y) };
    if (!differsWithin(before, after, band)) continue;
    let run: Rect | undefined;
    // One step past the edge ends the last run.
    for (let x = 0; x < after.width + CELL; x += CELL) {
      const cell = { ...band, x, width: Math.min(CELL, after.width - x) };
      if (cell.width > 0 && differsWithin(before, after, cell)) {
        run = run ? { ...run, width: run.width + cell.width } : cell;
      } else if (run) {
        regions = absorb(regions, run);
        run = undefined;
      }
    }
  }
  return regions.sort((a, b) => b.width * b.height - a.width * a.height);
}
