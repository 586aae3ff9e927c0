import { formatSize, type Point, type Rect, type Size } from '#shared/geometry';
import { ToolError } from './tool';

/** The pixel of `to` that lies under the centre of a pixel of `from`. */
export function mapPoint({ x, y }: Point, from: Size, to: Size): Point {
  return {
    x: Math.floor(((Math.floor(x) + 0.5) * to.width) / from.width),
    y: Math.floor(((Math.floor(y) + 0.5) * to.height) / from.height),
  };
}

export function pointOnScreen(point: Point, view: Size, screen: Size): Point {
  const { x, y } = point;
  if (x < 0 || y < 0 || x >= view.width || y >= view.height) {
    throw new ToolError(
      `[${x}, ${y}] is off the ${formatSize(view)} screen. Use x from 0 to ${view.width - 1} and y from 0 to ${view.height - 1}.`,
    );
  }
  return mapPoint(point, view, screen);
}

/** The smallest box of screen pixels that covers a region of the view. */
export function regionOnScreen(region: Rect, view: Size, screen: Size): Rect {
  const [right, bottom] = [region.x + region.width, region.y + region.height];
  if (region.x < 0 || region.y < 0 || right > view.width || bottom > view.height) {
    throw new ToolError(
      `The region reaches off the ${formatSize(view)} screen. Keep it within [0, 0, ${view.width}, ${view.height}].`,
    );
  }
  const x = Math.floor((region.x * screen.width) / view.width);
  const y = Math.floor((region.y * screen.height) / view.height);
  return {
    x,
    y,
    width: Math.ceil((right * screen.width) / view.width) - x,
    height: Math.ceil((bottom * screen.height) / view.height) - y,
  };
}

/** The largest size of this shape that fits the bounds. */
export function fitInside({ width, height }: Size, bounds: Size): Size {
  const scale = Math.min(bounds.width / width, bounds.height / height);
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
}
