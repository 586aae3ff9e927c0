import type { Size } from '#shared/geometry';
import type { Frame } from '../frame';
import type { Patch } from './client';

export class Framebuffer {
  readonly size: Size;
  #pixels: Uint32Array<ArrayBuffer>;
  /** Whether a snapshot has these very pixels, so that the next change must go to a copy. */
  #isShared = false;

  constructor(size: Size) {
    this.size = size;
    this.#pixels = new Uint32Array(size.width * size.height);
  }

  /** Gives the size of the box around the pixels that changed, as servers send far more than those. */
  paint(patches: Patch[]): Size {
    let [left, top, right, bottom] = [this.size.width, this.size.height, 0, 0];
    for (const { rect, pixels } of patches) {
      for (let row = 0; row < rect.height; row++) {
        const y = rect.y + row;
        const start = y * this.size.width + rect.x;
        const line = pixels.subarray(row * rect.width, (row + 1) * rect.width);
        const differs = (pixel: number, column: number): boolean => pixel !== this.#pixels[start + column];
        const first = line.findIndex(differs);
        if (first < 0) continue;
        left = Math.min(left, rect.x + first);
        right = Math.max(right, rect.x + line.findLastIndex(differs) + 1);
        top = Math.min(top, y);
        bottom = Math.max(bottom, y + 1);
        if (this.#isShared) this.#pixels = this.#pixels.slice();
        this.#isShared = false;
        this.#pixels.set(line, start);
      }
    }
    return { width: Math.max(0, right - left), height: Math.max(0, bottom - top) };
  }

  /** Its pixels are only to be read. */
  snapshot(): Frame {
    this.#isShared = true;
    return { ...this.size, pixels: Buffer.from(this.#pixels.buffer) };
  }
}
