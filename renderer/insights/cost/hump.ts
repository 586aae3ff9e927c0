import { WORTHWHILE } from '#shared/forecast/bargain';
import { type CostPoint, type Curve, costAt } from '#shared/forecast/cost-curve';
import type { Preview } from '#shared/forecast/preview';
import type { Budget } from '#shared/log/options';

/** The top of a curve on which sending some of the images costs more than sending them all. */
export interface Hump extends CostPoint {
  sentence: string;
}

const SENTENCES = {
  images:
    'The hump: repeated input is cheap (cached), but all that follows a newly elided image is full price.',
  cleared: 'The hump: repeated input is cheap (cached), but clearing old results makes the rest full price.',
};

/** Undefined unless the curve has one, and the session's turns at its top do miss the cache for that reason. */
export function findHump(preview: Preview, budget: Budget, curve: Curve): Hump | undefined {
  const all = costAt(curve, 'all');
  if (all === undefined || preview.unseenInput) return undefined;
  const top = curve.reduce((dearest, point) => (point.cost > dearest.cost ? point : dearest));
  if (top.cost - all < Math.max(WORTHWHILE.dollars, WORTHWHILE.share * all)) return undefined;
  const cause = budget.serverClearing ? 'cleared' : 'images';
  const isCause = preview.whatIf({ ...budget, keep: top.keep }).some(({ miss }) => miss === cause);
  return isCause ? { ...top, sentence: SENTENCES[cause] } : undefined;
}
