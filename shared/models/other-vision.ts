import type { Size } from '../geometry';
import type { Detail } from '../log/content';

// How OpenAI's and Google's models count an image. docs/benchmarks.md sets these against reported usage.

export type Shown = Size & { detail?: Detail };
type Rule = (image: Shown) => number;

function shrunk({ width, height }: Size, factor: number): Size {
  const scale = (side: number): number => Math.max(1, Math.floor(side * Math.min(1, factor) + 1e-6));
  return { width: scale(width), height: scale(height) };
}

function within(size: Size, edge: number): Size {
  return shrunk(size, edge / Math.max(size.width, size.height));
}

function squares({ width, height }: Size, side: number): number {
  return Math.ceil(width / side) * Math.ceil(height / side);
}

/** OpenAI's older models: squares of 512 pixels, once the short side is at most 768. */
function tiles(base: number, perTile: number): Rule {
  return (image) => {
    if (image.detail === 'low') return base;
    const fitted = within(image, 2048);
    return base + perTile * squares(shrunk(fitted, 768 / Math.min(fitted.width, fitted.height)), 512);
  };
}

const PATCH = 32;

interface Allowance {
  patches: number;
  edge: number;
}

const LOW: Allowance = { patches: 256, edge: 512 };
const SMALL: Allowance = { patches: 1536, edge: 2048 };
const HIGH: Allowance = { patches: 2500, edge: 2048 };
const ORIGINAL: Allowance = { patches: 10_000, edge: 6000 };
/** A larger image is refused, and not shrunk. */
const UNSHRUNK: Allowance = { patches: 30_000, edge: Infinity };

function patchesWithin(image: Size, { patches, edge }: Allowance): number {
  const size = within(image, edge);
  if (squares(size, PATCH) <= patches) return squares(size, PATCH);
  // It shrinks to the area allowed, and then until one side is a whole number of patches.
  const toArea = Math.sqrt((PATCH ** 2 * patches) / (size.width * size.height));
  const toWhole = (side: number): number => (Math.max(1, Math.floor((side * toArea) / PATCH)) * PATCH) / side;
  return Math.min(patches, squares(shrunk(size, Math.min(toWhole(size.width), toWhole(size.height))), PATCH));
}

/** OpenAI's newer and smaller models: patches of 32 pixels, at so many tokens each. */
function patches(
  perPatch: number,
  usual: Allowance,
  byDetail: Partial<Record<Detail, Allowance>> = {},
): Rule {
  return (image) =>
    Math.ceil(perPatch * patchesWithin(image, (image.detail && byDetail[image.detail]) ?? usual));
}

const GEMINI_TILE = 258;

/** Gemini 2: the whole picture as one tile, and where it looks closely, a tile for each crop of a larger one. */
function crops(usual: Detail): Rule {
  return ({ width, height, detail = usual }) => {
    if (detail === 'low') return 64;
    if (detail === 'medium' || Math.max(width, height) <= 384) return GEMINI_TILE;
    const side = Math.min(768, Math.max(256, Math.floor(Math.min(width, height) / 1.5)));
    return GEMINI_TILE * (1 + squares({ width, height }, side));
  };
}

const GEMINI_GRIDS: Partial<Record<Detail, number>> = { low: 280, medium: 560, ultra_high: 2240 };

/** Gemini 3: the largest grid of the picture's shape that its resolution allows, however small the picture. */
function grid({ width, height, detail = 'high' }: Shown): number {
  const cells = GEMINI_GRIDS[detail] ?? 1120;
  const along = (ratio: number): number => Math.max(1, Math.floor(Math.sqrt(cells * ratio)));
  return Math.min(cells, along(width / height) * along(height / width));
}

/** Each is named after the first model that had it. */
export const OTHER_TIERS = {
  'gpt-4o': tiles(85, 170),
  'gpt-4o-mini': tiles(2833, 5667),
  'gpt-4.1-mini': patches(1.62, SMALL),
  'gpt-4.1-nano': patches(2.46, SMALL),
  o1: tiles(75, 150),
  'o4-mini': patches(1.72, SMALL),
  'computer-use-preview': tiles(65, 129),
  'gpt-5': tiles(70, 140),
  'gpt-5-mini': patches(1.2, SMALL),
  'gpt-5-nano': patches(1.5, SMALL),
  'gpt-5.4': patches(1.2, HIGH, { low: LOW, original: ORIGINAL }),
  'gpt-5.5': patches(1.2, ORIGINAL, { low: LOW, high: HIGH }),
  'gpt-5.6': patches(1.2, UNSHRUNK, { low: LOW, high: HIGH }),
  'gemini-2.0': crops('high'),
  'gemini-2.5': crops('medium'),
  'gemini-3': grid,
} satisfies Record<string, Rule>;

export type OtherTier = keyof typeof OTHER_TIERS;
