import { complement, countOf, type Selection, selectionOf } from '#shared/budget/selection';

/** A fold is as wide as this many tiles. */
export const FOLD_SLOTS = 2;
/** Room for two folds and a tile or two. */
export const MIN_SLOTS = 2 * (FOLD_SLOTS + 1);

/** A tile and the gap after it, in pixels: as usual, and when it narrows so that more sent images show. */
const SLOT_WIDTH = 48;
const NARROW_SLOT_WIDTH = 32;

/** The usual width, stretched so that a whole number of slots fills `room`. */
export function slotWidthIn(room: number): number {
  return room / Math.max(MIN_SLOTS, Math.floor(room / SLOT_WIDTH));
}

/** How many slots to cut `room` pixels into. Tiles narrow before a sent image is folded. */
export function slotsIn(room: number, sent: Selection): number {
  const needed = countOf(sent) + sent.length * FOLD_SLOTS;
  return Math.floor(Math.max(room / SLOT_WIDTH, Math.min(needed, room / NARROW_SLOT_WIDTH)));
}

export type StripItem =
  { kind: 'tile'; image: number } | { kind: 'fold'; first: number; last: number; sent: number };

/** Neighbouring images that fold together, and the room that they have. */
interface Stretch {
  first: number;
  last: number;
  slots: number;
}

function lengthOf({ first, last }: Stretch): number {
  return last - first + 1;
}

function narrowest(first: number, last: number): Stretch {
  return { first, last, slots: Math.min(last - first + 1, FOLD_SLOTS) };
}

function slotsOf(stretches: Stretch[]): number {
  return stretches.reduce((sum, { slots }) => sum + slots, 0);
}

/** Elided and sent stretches by turns, as narrow as they can be. If they leave no room, the oldest become one. */
function stretchesOf(sent: Selection, total: number, slots: number, after: number): Stretch[] {
  // A gap that a fold would not shorten stays with the sent images around it.
  const gaps = complement(sent, total, after).filter(
    ([first, last]) => first === after + 1 || last - first >= FOLD_SLOTS,
  );
  const stretches = [...gaps, ...complement(gaps, total, after)]
    .sort(([one], [other]) => one - other)
    .slice(-slots)
    .map(([first, last]) => narrowest(first, last));
  while (stretches[1] && slotsOf(stretches) >= slots)
    stretches.splice(0, 2, narrowest(after + 1, stretches[1].last));
  return stretches;
}

function itemsOf(stretch: Stretch, sent: Selection): StripItem[] {
  const { first, last, slots } = stretch;
  const shown = lengthOf(stretch) === slots ? slots : slots - FOLD_SLOTS;
  const folded = last - shown;
  const tiles = Array.from({ length: shown }, (_, i): StripItem => ({ kind: 'tile', image: folded + 1 + i }));
  if (folded < first) return tiles;
  const count = countOf(sent, folded) - countOf(sent, first - 1);
  return [{ kind: 'fold', first, last: folded, sent: count }, ...tiles];
}

/**
 * Fits a turn's images, oldest first, into a row. The oldest elided ones fold first, then the oldest sent
 * ones: what is sent matters most, wherever it lies. The images up to `after` are no part of the turn.
 */
function fit(sent: Selection, total: number, slots: number, after: number): StripItem[] {
  const stretches = stretchesOf(sent, total, slots, after);
  const isSent = ({ first, last }: Stretch): boolean => countOf(sent, last) > countOf(sent, first - 1);
  const byClaim = stretches.toReversed().sort((one, other) => Number(isSent(other)) - Number(isSent(one)));
  for (const stretch of byClaim)
    stretch.slots = Math.min(lengthOf(stretch), stretch.slots + slots - slotsOf(stretches));
  return stretches.flatMap((stretch) => itemsOf(stretch, sent));
}

export function widthOf(items: StripItem[]): number {
  return items.reduce((sum, { kind }) => sum + (kind === 'fold' ? FOLD_SLOTS : 1), 0);
}

/** Cuts a fold around the images that must be seen. */
function unfold(item: StripItem, sent: Selection, shown: readonly number[]): StripItem[] {
  if (item.kind === 'tile') return [item];
  const tiles = selectionOf(shown.filter((image) => item.first <= image && image <= item.last));
  if (tiles.length === 0) return [item];
  return [
    ...tiles.map(([first, last]) => ({ first, last, slots: last - first + 1 })),
    ...complement(tiles, item.last, item.first - 1).map(([first, last]) => narrowest(first, last)),
  ]
    .sort((one, other) => one.first - other.first)
    .flatMap((stretch) => itemsOf(stretch, sent));
}

/** No fold hides an image of `shown`, even if the strip then takes more than its room. */
export function layOutStrip(
  sent: Selection,
  total: number,
  room: number,
  after = 0,
  shown: readonly number[] = [],
): StripItem[] {
  const most = Math.max(room, MIN_SLOTS);
  for (let slots = most; ; slots--) {
    const items = fit(sent, total, slots, after).flatMap((item) => unfold(item, sent, shown));
    if (slots === MIN_SLOTS || widthOf(items) <= most) return items;
  }
}
