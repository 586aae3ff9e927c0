import { formatDollars, formatTokens } from '../format';
import { runsOf, type Spending, type Sweep, type SweepRun, totalSpending, variantsOf } from './sweep';
import { formatVariant, type Variant } from './variants';

export type Range = [low: number, high: number];

/** Standard deviations on each side, for 95%. */
const Z = 1.96;

/** Wilson's interval, which stays wide for a few runs that all agree. */
function rangeOf(successes: number, runs: number): Range {
  const floor = (hits: number): number =>
    hits && (hits + Z ** 2 / 2 - Z * Math.sqrt((hits * (runs - hits)) / runs + Z ** 2 / 4)) / (runs + Z ** 2);
  return [floor(successes), 1 - floor(runs - successes)];
}

/** How one variant did. The rate and the means are over successes and failures, and null with neither. */
export interface Score extends Variant, Record<keyof Spending, number | null> {
  successes: number;
  failures: number;
  /** The void runs are among them. */
  errors: number;
  voided: number;
  successRate: number | null;
  successRange: Range | null;
  /** The tasks that neither succeeded nor failed in it. */
  untested: string[];
  /** Every task succeeded, and none ever failed. */
  works: boolean;
}

function scoreOf(sweep: Sweep, variant: Variant): Score {
  const runs = runsOf(sweep, variant);
  const runsThatWere = (result: SweepRun['result']): SweepRun[] =>
    runs.filter((run) => run.result === result);
  const successes = runsThatWere('success');
  const failures = runsThatWere('failure');
  const decided = [...successes, ...failures];
  const untested = sweep.tasks.filter((name) => !decided.some(({ task }) => task === name));
  const total = totalSpending(decided);
  const mean = (sum: number | null): number | null =>
    sum === null || decided.length === 0 ? null : sum / decided.length;
  return {
    ...variant,
    successes: successes.length,
    failures: failures.length,
    errors: runsThatWere('error').length,
    voided: runsThatWere('error').filter((run) => run.void).length,
    successRate: mean(successes.length),
    successRange: decided.length > 0 ? rangeOf(successes.length, decided.length) : null,
    untested,
    turns: mean(total.turns),
    inputTokens: mean(total.inputTokens),
    outputTokens: mean(total.outputTokens),
    cost: mean(total.cost),
    works: failures.length === 0 && untested.length === 0,
  };
}

export function scoresOf(sweep: Sweep): Score[] {
  return variantsOf(sweep).map((variant) => scoreOf(sweep, variant));
}

export function formatRate(rate: number): string {
  // Rounding up would show 199 of 200 as perfect.
  return `${Math.min(Math.round(rate * 100), rate < 1 ? 99 : 100)}%`;
}

export function formatRateRange([low, high]: Range): string {
  return `${Math.floor(low * 100)}–${Math.ceil(high * 100)}%`;
}

export function orDash<Value>(value: Value | null, format: (value: Value) => string): string {
  return value === null ? '–' : format(value);
}

/** The terminal and the window show the same table. */
export const SCORE_COLUMNS: { title: string; cell(score: Score): string }[] = [
  { title: 'N', cell: formatVariant },
  { title: 'Success', cell: ({ successRate }) => orDash(successRate, formatRate) },
  { title: '95% range', cell: ({ successRange }) => orDash(successRange, formatRateRange) },
  { title: 'Passed', cell: ({ successes, failures }) => `${successes} of ${successes + failures}` },
  { title: 'Errors', cell: ({ errors, voided }) => String(errors - voided) },
  { title: 'Void', cell: ({ voided }) => String(voided) },
  { title: 'Turns', cell: ({ turns }) => orDash(turns, (mean) => mean.toFixed(1)) },
  { title: 'Tokens in', cell: ({ inputTokens }) => orDash(inputTokens, formatTokens) },
  { title: 'Tokens out', cell: ({ outputTokens }) => orDash(outputTokens, formatTokens) },
  { title: 'Cost', cell: ({ cost }) => orDash(cost, formatDollars) },
];
