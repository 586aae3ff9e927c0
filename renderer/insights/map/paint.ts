import type { Selection } from '#shared/budget/selection';
import type { Size } from '#shared/geometry';
import type { TurnPlan } from '#shared/plan/plan';
import { reachingModel } from '#shared/plan/weights';

const UNSENT_ALPHA = 0.4;
/** For images that are uploaded, and that the API is expected to clear. */
const CLEARED_ALPHA = 0.4;
/** In CSS pixels, between the stripes that set elided images apart from the solid sent ones. */
const HATCH_PITCH = 5;
/** In CSS pixels. Cells this large are set apart by a gap, so that they can be counted. */
const COUNTABLE = 6;
/** In CSS pixels. Three images among thousands would otherwise vanish. */
const THINNEST_BAND = 2;

export function totalImages(plans: readonly TurnPlan[]): number {
  return plans.at(-1)?.turn.extent.images ?? 0;
}

function hatch(colour: string): CanvasPattern | null {
  const pitch = Math.round(HATCH_PITCH * devicePixelRatio);
  const tile = new OffscreenCanvas(pitch, pitch).getContext('2d');
  if (!tile) return null;
  tile.fillStyle = colour;
  tile.globalAlpha = UNSENT_ALPHA;
  for (let x = 0; x < pitch; x++) tile.fillRect(x, pitch - 1 - x, Math.round(devicePixelRatio), 1);
  return tile.createPattern(tile.canvas, 'repeat');
}

/**
 * Paints turns from left to right and images from the bottom up, in the canvas's CSS colour. Every edge
 * falls on a device pixel, and the work grows with the turns alone, since a plan's images are ranges.
 */
export function paintMap(canvas: HTMLCanvasElement, plans: readonly TurnPlan[], size: Size): void {
  const scale = devicePixelRatio;
  const width = Math.round(size.width * scale);
  const height = Math.round(size.height * scale);
  Object.assign(canvas, { width, height });
  const context = canvas.getContext('2d');
  const images = totalImages(plans);
  if (!context || images === 0) return;

  const xAfter = (turn: number): number => Math.round((turn * width) / plans.length);
  const yAbove = (image: number): number => height - Math.round((image * height) / images);
  const gap = Math.round(scale);
  const thinnest = Math.round(THINNEST_BAND * scale);
  const solid = getComputedStyle(canvas).color;
  const hatched = hatch(solid) ?? 'transparent';

  const paintBands = (bands: Selection, left: number, span: number, alpha: number): void => {
    context.globalAlpha = alpha;
    for (const [first, last] of bands) {
      const y = Math.min(yAbove(last), height - thinnest);
      context.fillRect(left, y, span, Math.max(thinnest, yAbove(first - 1) - y));
    }
  };

  // Turns that share a column of pixels are all painted in it, but its backdrop only once.
  for (const [index, plan] of plans.entries()) {
    const { turn, sent } = plan;
    const left = Math.min(xAfter(index), width - 1);
    const span = xAfter(index + 1) - xAfter(index);
    const top = yAbove(turn.extent.images);
    context.fillStyle = hatched;
    // What came before a summary is not elided but gone, and stays blank.
    context.fillRect(left, top, span, yAbove(turn.start.images) - top);
    context.fillStyle = solid;
    if (plan.budget.serverClearing) paintBands(sent, left, span, CLEARED_ALPHA);
    paintBands(reachingModel(plan), left, Math.max(1, span), 1);
  }

  if (size.width / plans.length >= COUNTABLE)
    for (let turn = 1; turn < plans.length; turn++) context.clearRect(xAfter(turn), 0, gap, height);
  if (size.height / images >= COUNTABLE)
    for (let image = 1; image < images; image++) context.clearRect(0, yAbove(image), width, gap);
}
