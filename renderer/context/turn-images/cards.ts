import { includes, type Selection } from '#shared/budget/selection';

/** The newest images have a card each, up to this many. */
const SINGLES = 16;
/** The older ones share about this many, so that a long session draws no more than a short one. */
const STACKS = 10;
/** How many times as wide a sent card is as an elided one, where not all fit. */
const SENT_WEIGHT = { least: 2, most: 5 };
/** The pixels in which an elided picture can still be told apart. Sent ones give way down to their least weight. */
const RECOGNISABLE = 32;
/** Pixels after each card, and on top of that at the edge. */
const GAP = 3;
const EDGE_GAP = 12;

/** One image, or a stack of neighbours with the first on top. */
export interface Card {
  first: number;
  last: number;
  left: number;
  width: number;
}

export interface Spread {
  /** The turn's oldest and newest images. */
  first: number;
  last: number;
  sent: Selection;
  /** The image that the edge stands before. */
  edge: number;
  /** These are never stacked, and are as wide as sent ones. */
  featured: readonly number[];
}

/** Stacks start at the same images whatever is sent, so a drag moves the cards and does not replace them. */
function startsOf({ first, last, sent, edge, featured }: Spread, stackSize: number): number[] {
  const starts = new Set([edge, ...featured.flatMap((image) => [image, image + 1])]);
  for (let image = first; image <= last - SINGLES; image += stackSize) starts.add(image);
  for (let image = last - SINGLES + 1; image <= last; image++) starts.add(image);
  for (const [from, to] of [...sent.slice(0, STACKS), ...sent.slice(-STACKS)]) starts.add(from).add(to + 1);
  return [...starts].filter((image) => first <= image && image <= last).sort((a, b) => a - b);
}

/** What a card asks for: a whole place or part of one, wide or narrow. */
interface Claim {
  share: number;
  isWide: boolean;
}

function weigh(claims: Claim[], room: number): number[] {
  const places = (wide: boolean): number =>
    claims.reduce((sum, { share, isWide }) => (isWide === wide ? sum + share : sum), 0);
  const affordable = (room / RECOGNISABLE - places(false)) / places(true);
  const weight = Math.min(SENT_WEIGHT.most, Math.max(SENT_WEIGHT.least, affordable));
  return claims.map(({ share, isWide }) => (isWide ? share * weight : share));
}

/** Shares out `room` by weight. What a card cannot use, being at `most`, goes to the lighter ones. */
function shareOut(room: number, weights: number[], most: number): number[] {
  let [left, total] = [room, weights.reduce((sum, weight) => sum + weight, 0)];
  for (const weight of weights.toSorted((a, b) => b - a)) {
    if ((left * weight) / total < most) return weights.map((each) => Math.min(most, (left * each) / total));
    left -= most;
    total -= weight;
  }
  return weights.map(() => most);
}

/** Lays a turn's images across `room` pixels, oldest first. `edgeAt` is where the edge is drawn. */
export function layOutCards(spread: Spread, room: number, widest: number): { cards: Card[]; edgeAt: number } {
  const { sent, edge, featured } = spread;
  const stackSize = Math.max(1, Math.ceil((spread.last - spread.first + 1 - SINGLES) / STACKS));
  const starts = startsOf(spread, stackSize);
  const ranges = starts.map((first, index) => ({ first, last: (starts[index + 1] ?? spread.last + 1) - 1 }));
  const claims = ranges.map(({ first, last }): Claim => {
    if (featured.includes(first)) return { share: 1, isWide: true };
    // The edge cuts a stack in proportion, so it moves with every image that it passes.
    const share = first > spread.last - SINGLES ? 1 : (last - first + 1) / stackSize;
    return { share, isWide: includes(sent, first) };
  });
  const free = Math.max(0, room - EDGE_GAP);
  const widths = shareOut(free, weigh(claims, free), widest + GAP);

  let [x, edgeAt] = [0, 0];
  const cards = ranges.map((range, index): Card => {
    const width = widths[index] ?? 0;
    const left = x + (range.first >= edge ? EDGE_GAP : 0);
    x += width;
    if (range.first < edge) edgeAt = x;
    return { ...range, left, width: Math.max(0, width - GAP) };
  });
  return { cards, edgeAt: edgeAt + (EDGE_GAP - GAP) / 2 };
}
