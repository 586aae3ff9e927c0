import type { Size } from '#shared/geometry';

const TILE = 64;
const RAW = 0;
const SOLID = 1;
const MAX_PACKED_PALETTE = 16;
const RUNS = 128;
const OPAQUE = 0xff000000;

class Cursor {
  readonly #data: Buffer;
  #offset = 0;

  constructor(data: Buffer) {
    this.#data = data;
  }

  byte(): number {
    const value = this.#data[this.#offset++];
    if (value === undefined) throw new Error('a screen update was cut short');
    return value;
  }

  /** As a word whose little-endian bytes are RGBA. */
  pixel(): number {
    return this.byte() | (this.byte() << 8) | (this.byte() << 16) | OPAQUE;
  }

  palette(size: number): number[] {
    return Array.from({ length: size }, () => this.pixel());
  }

  runLength(): number {
    let length = 1;
    for (let part = 255; part === 255; length += part) part = this.byte();
    return length;
  }
}

function colourAt(palette: number[], index: number): number {
  const colour = palette[index];
  if (colour === undefined) throw new Error('a screen update named a colour outside its palette');
  return colour;
}

function readPacked(input: Cursor, palette: number[], tile: Uint32Array, width: number): void {
  const bits = palette.length > 4 ? 4 : palette.length > 2 ? 2 : 1;
  let byte = 0;
  for (let index = 0; index < tile.length; index++) {
    // Every row starts on a new byte.
    const used = ((index % width) * bits) % 8;
    if (used === 0) byte = input.byte();
    tile[index] = colourAt(palette, (byte >> (8 - bits - used)) & ((1 << bits) - 1));
  }
}

function readRuns(input: Cursor, palette: number[], tile: Uint32Array): void {
  for (let start = 0; start < tile.length; ) {
    const code = palette.length > 0 ? input.byte() : RUNS;
    const colour = palette.length > 0 ? colourAt(palette, code % RUNS) : input.pixel();
    const end = start + (code >= RUNS ? input.runLength() : 1);
    tile.fill(colour, start, end);
    start = end;
  }
}

function readTile(input: Cursor, tile: Uint32Array, width: number): void {
  const kind = input.byte();
  if (kind === RAW) for (let index = 0; index < tile.length; index++) tile[index] = input.pixel();
  else if (kind === SOLID) tile.fill(input.pixel());
  else if (kind <= MAX_PACKED_PALETTE) readPacked(input, input.palette(kind), tile, width);
  else if (kind >= RUNS) readRuns(input, input.palette(kind - RUNS), tile);
  else throw new Error(`a screen update held a tile of unknown kind ${kind}`);
}

/** Decodes one inflated ZRLE rectangle (RFC 6143, section 7.7.6) into its pixels, row by row. */
export function decodeZrle(data: Buffer, { width, height }: Size): Uint32Array {
  const input = new Cursor(data);
  const pixels = new Uint32Array(width * height);
  const scratch = new Uint32Array(TILE * TILE);
  for (let top = 0; top < height; top += TILE) {
    for (let left = 0; left < width; left += TILE) {
      const columns = Math.min(TILE, width - left);
      const rows = Math.min(TILE, height - top);
      readTile(input, scratch.subarray(0, columns * rows), columns);
      for (let row = 0; row < rows; row++) {
        pixels.set(scratch.subarray(row * columns, (row + 1) * columns), (top + row) * width + left);
      }
    }
  }
  return pixels;
}
