import { type Budget, type Keep, rankOf, resultsKept } from '../log/options';
import { withLeast } from '../plan/least';
import { conversationUnder } from '../plan/what-if';
import type { Preview } from './preview';

export interface CostPoint {
  keep: Keep;
  cost: number;
}

/** Ascends from 0 to All. While it is being refined, some values of N are missing. */
export type Curve = CostPoint[];

/** The cost by N with M held still. */
export interface RangeCurve {
  least: number;
  curve: Curve;
}

export interface BatchCost {
  batch: number;
  cost: number;
}

/** People mostly choose small numbers, so the first pass leaves none of these out. */
const ALWAYS_EXACT = 10;
const FIRST_PASS_STEPS = 8;
/** In dollars. A smaller difference is too small to print. */
export const NEGLIGIBLE = 0.00005;

/** The whole session's cost under `budget`. The model must have a price. */
export function costUnder(preview: Preview, budget: Budget): number {
  return preview.fromTurnOne(preview.whatIf(budget)) ?? 0;
}

/** Each number from `first` to `last` once, in passes: the first spans the range and each later one halves the gaps. */
export function* coarseToFine(first: number, last: number): Generator<number[]> {
  let left = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  const widest = 2 ** Math.ceil(Math.log2(Math.max(1, last / FIRST_PASS_STEPS)));
  for (let stride = widest; left.length > 0; stride /= 2) {
    const isDue = (value: number): boolean => value <= ALWAYS_EXACT || value === last || value % stride === 0;
    yield left.filter(isDue);
    left = left.filter((value) => !isDue(value));
  }
}

/**
 * The cost at every N, with the other options as in `budget`, or with M at `least`. It pauses after each
 * simulation, so that the caller can drop it, and gives a finer curve after each pass.
 */
export function* traceCurve(preview: Preview, budget: Budget, least?: number): Generator<Curve | undefined> {
  const { images, results } = conversationUnder(preview.conversation, budget).history.extent;
  const points: Curve = [];
  const at = (keep: Keep): Budget => (least ? withLeast({ ...budget, keep }, least) : { ...budget, keep });
  const measure = (keep: Keep): CostPoint => ({ keep, cost: costUnder(preview, at(keep)) });
  // From here on nothing is elided or cleared, nor expected to be on the turn after.
  const last = (budget.serverClearing ? results : images) + 2;
  points.push(measure('all'));
  for (const pass of coarseToFine(0, last)) {
    for (const keep of pass) {
      points.push(measure(keep));
      yield;
    }
    yield points.toSorted((a, b) => rankOf(a.keep) - rankOf(b.keep));
  }
}

/** Undefined for an N that the curve has not reached yet. Past its last number, the cost stays level. */
export function costAt(curve: Curve, keep: Keep): number | undefined {
  const last = curve.at(-2);
  if (last && keep !== 'all' && keep > rankOf(last.keep)) return last.cost;
  return curve.find((point) => point.keep === keep)?.cost;
}

/** The larger N to compare `keep` with: All, unless only some N between the two is cheaper. */
export function rivalOf(curve: Curve, { keep, cost }: CostPoint): Keep {
  const cheaper = curve.filter(
    (point) => rankOf(point.keep) > rankOf(keep) && point.cost < cost - NEGLIGIBLE,
  );
  if (cheaper.length === 0 || cheaper.at(-1)?.keep === 'all') return 'all';
  return cheaper.reduce((best, point) => (point.cost < best.cost ? point : best)).keep;
}

/** Tries every batch size at this N, pausing like `traceCurve`. Of equally cheap ones the smallest wins. */
export function* searchBatches(preview: Preview, budget: Budget): Generator<BatchCost | undefined> {
  const { keep } = budget;
  const { images } = conversationUnder(preview.conversation, budget).history.extent;
  if (keep === 'all' || keep >= images || resultsKept(budget)) return;
  let best: BatchCost = { batch: 1, cost: Infinity };
  for (const pass of coarseToFine(1, keep)) {
    for (const batch of pass) {
      const cost = costUnder(preview, { ...budget, batch });
      if (cost < best.cost || (cost === best.cost && batch < best.batch)) best = { batch, cost };
      yield;
    }
    yield best;
  }
}
