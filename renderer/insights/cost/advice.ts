import { baselineCost, PRUNE_EVERY_40, roundedToTens } from '#shared/forecast/baselines';
import {
  type BatchCost,
  type CostPoint,
  costUnder,
  NEGLIGIBLE,
  searchBatches,
} from '#shared/forecast/cost-curve';
import type { Preview } from '#shared/forecast/preview';
import { formatCount, formatSum } from '#shared/format';
import { type Budget, formatKeep, type Keep, rankOf, resultsKept } from '#shared/log/options';
import { formatRange, isRange, withKeep } from '#shared/plan/least';
import { conversationUnder } from '#shared/plan/what-if';
import { type BreakEven, breakEven } from './break-even';

/** What there is to say about one budget's cost over a session. */
export interface Advice {
  budget: Budget;
  cost: number;
  /** The larger N that it is compared with. */
  rival: CostPoint;
  breakEven: BreakEven;
  baselines: { everyImage: number; roundedToTens: number | undefined; pruneEvery40: number };
  /** Absent where the batch size makes no difference. */
  cheapest?: BatchCost;
  /** Whether N has room for all of the session's images. */
  elidesNothing: boolean;
  /** What the estimates leave out, if anything. There is then no verdict. */
  unseenInput?: string;
}

/** Pauses between simulations, and gives the advice anew after each pass over the batch sizes. */
export function* advise(preview: Preview, budget: Budget, rival: Keep): Generator<Advice | undefined> {
  const tens = roundedToTens(budget.keep);
  const baselines: Advice['baselines'] = {
    everyImage: costUnder(preview, withKeep(budget, 'all')),
    roundedToTens: tens && baselineCost(preview, budget, tens),
    pruneEvery40: baselineCost(preview, budget, PRUNE_EVERY_40),
  };
  yield;
  const { images } = conversationUnder(preview.conversation, budget).history.extent;
  const advice: Advice = {
    budget,
    elidesNothing: rankOf(budget.keep) >= images && !resultsKept(budget),
    cost: costUnder(preview, budget),
    rival: { keep: rival, cost: costUnder(preview, withKeep(budget, rival)) },
    breakEven: breakEven(preview, budget, rival),
    baselines,
    unseenInput: preview.unseenInput,
  };
  let cheapest: BatchCost | undefined;
  for (const found of advice.unseenInput ? [] : searchBatches(preview, budget)) {
    cheapest = found ?? cheapest;
    yield found && { ...advice, cheapest };
  }
  if (!cheapest) yield advice;
}

function moreCostsLess({ cost, rival, unseenInput }: Advice): boolean {
  return !unseenInput && rival.cost < cost - NEGLIGIBLE;
}

/** The gist of `describeAdvice`, short enough for one line. */
export function summariseAdvice(advice: Advice): string {
  const { budget, cost, rival, breakEven, unseenInput } = advice;
  if (unseenInput) return 'Which N is cheapest cannot be told.';
  if (budget.keep === 'all') return 'All sends as many as the API allows.';
  const theirs = rival.keep === 'all' ? 'All' : `N = ${formatKeep(rival.keep)}`;
  const gap = Math.abs(cost - rival.cost);
  if (gap <= NEGLIGIBLE) return `This costs the same as ${theirs}.`;
  if (!moreCostsLess(advice)) return `This costs ${formatSum(gap)} less than ${theirs}.`;
  const until = breakEven.kind === 'extrapolated' ? `, until about turn ${formatCount(breakEven.turn)}` : '';
  return `${theirs} costs ${formatSum(gap)} less${until}.`;
}

export function describeAdvice(advice: Advice): string {
  const { budget, cost, rival, breakEven, unseenInput, elidesNothing } = advice;
  if (elidesNothing && rival.cost < cost - NEGLIGIBLE)
    return `N = ${formatKeep(budget.keep)} elides nothing, yet costs more than All: with N images in the request, the next turn is expected to elide one, so a turn or two go uncached.`;
  if (unseenInput)
    return `Which N is cheapest cannot be told: these figures miss the input that comes with ${unseenInput}.`;
  const ours = `${isRange(budget) ? '' : 'N = '}${formatRange(budget)}`;
  const theirs = rival.keep === 'all' ? 'every image' : `${formatCount(rival.keep)} images`;
  const gap = Math.abs(cost - rival.cost);
  const loses = `On a run of this length, sending ${theirs} would cost ${formatSum(gap)} less.`;
  const wins = `${ours} costs ${formatSum(gap)} less than sending ${theirs}`;
  switch (breakEven.kind) {
    case 'extrapolated':
      return `${loses} If it goes on like this, ${ours} breaks even at turn ${formatCount(breakEven.turn)}.`;
    case 'out-of-sight':
      return `${loses} If it goes on like this, ${ours} still costs more at turn ${formatCount(breakEven.horizon)}.`;
    case 'reached':
      return `${wins}. It breaks even at turn ${formatCount(breakEven.turn)}.`;
    case 'never-behind':
      if (budget.keep === 'all') return 'Every image is sent, as far as the limits of the API allow.';
      return gap > NEGLIGIBLE ? `${wins}.` : `${ours} costs the same as sending ${theirs}.`;
  }
}
