import { z } from 'zod';
import { formatDollars } from '../format';
import { type SessionEvent, SessionId } from '../log/events';
import { formatKeep, Keep, sameBudget } from '../log/options';
import { formatVariant, Variant } from './variants';

export const SWEEP_FORMAT = 1;

/** What a session and its children used, with the judge's calls. A figure that is not known is null. */
const Spending = z.object({
  turns: z.number(),
  inputTokens: z.number().nullable(),
  outputTokens: z.number().nullable(),
  cost: z.number().nullable(),
});
export type Spending = z.infer<typeof Spending>;

export const Trial = z.object({ task: z.string(), ...Variant.shape, repeat: z.int() });
export type Trial = z.infer<typeof Trial>;

/** An error is a run that could not be carried out. Like a stopped one, it says nothing about N. */
const Grade = z.object({
  result: z.enum(['success', 'failure', 'error', 'stopped']),
  /** Set on an error whose budget changed on the way, so that it did not test its N. */
  void: z.boolean().optional(),
  /** Set on an error that was not the task's fault. Resuming the sweep runs it again. */
  retriable: z.boolean().optional(),
  reason: z.string().optional(),
});
export type Grade = z.infer<typeof Grade>;

const SweepRun = z.object({
  ...Trial.shape,
  session: SessionId.optional(),
  ...Grade.shape,
  ...Spending.shape,
});
export type SweepRun = z.infer<typeof SweepRun>;

export const Sweep = z.object({
  format: z.literal(SWEEP_FORMAT),
  id: z.string(),
  createdAt: z.int(),
  /** The task file's name. */
  file: z.string(),
  model: z.string(),
  tasks: z.array(z.string()),
  /** In rising order. */
  keeps: z.array(Keep),
  /** Absent where only N is varied. */
  variants: z.array(Variant).optional(),
  /** Why some combinations are not among them. */
  leftOut: z.array(z.string()).optional(),
  repeat: z.int().positive(),
  /** As in its latest sitting. A sweep without `parallel` is from a release that kept no plan to resume. */
  parallel: z.int().positive().optional(),
  cap: z.number().positive().optional(),
  /** Tries that were given up for a new one. They count only towards what was spent. */
  retried: z.array(SweepRun).optional(),
  /** The runs that had not ended when it was saved, and what the sweep was waiting for. */
  underWay: z
    .object({ runs: z.int(), cost: z.number().nullable(), waiting: z.string().optional() })
    .optional(),
  /** Why it stopped by itself. */
  halted: z.string().optional(),
  /** In the order in which they ended. */
  runs: z.array(SweepRun),
});
export type Sweep = z.infer<typeof Sweep>;

export interface SweepListing extends Sweep {
  running: boolean;
}

export interface SweepList {
  /** Newest first. */
  sweeps: SweepListing[];
  /** Why any others cannot be listed. */
  problems: string[];
}

export type RunResult = Grade['result'] | 'void';

export function resultOf(run: Grade): RunResult {
  return run.void ? 'void' : run.result;
}

/** How a session's budget left the one that it began with, if it ever did. Going back mends nothing. */
export function whyVoid(events: SessionEvent[]): string | undefined {
  const [first, ...later] = events.filter((event) => event.type === 'budget');
  const change = first && later.find(({ budget }) => !sameBudget(budget, first.budget));
  if (!change) return undefined;
  const [from, to] = [first, change].map(({ budget }) => formatKeep(budget.keep));
  if (change.reason) return `Afterimage had to lower N from ${from}. ${change.reason}`;
  return from === to
    ? 'An option of N was changed during the run.'
    : `N was changed from ${from} to ${to} during the run.`;
}

export function variantsOf({ variants, keeps }: Sweep): Variant[] {
  return variants ?? keeps.map((keep) => ({ keep }));
}

export function runsOf({ runs }: Sweep, variant: Variant): SweepRun[] {
  const name = formatVariant(variant);
  return runs.filter((run) => run.keep === variant.keep && formatVariant(run) === name);
}

/** No two of a sweep's trials read alike. */
export function describeTrial(trial: Trial): string {
  return `${trial.task}, N = ${formatVariant(trial)}, run ${trial.repeat}`;
}

export function plannedRuns(sweep: Sweep): number {
  return sweep.tasks.length * variantsOf(sweep).length * sweep.repeat;
}

/** Whether a result stands, so that resuming the sweep leaves it alone. */
export function isFinal({ result, retriable }: Grade): boolean {
  return result !== 'stopped' && !retriable;
}

export function runsLeft(sweep: Sweep): number {
  return plannedRuns(sweep) - sweep.runs.filter(isFinal).length;
}

export function isResumable(sweep: Sweep): boolean {
  return sweep.parallel !== undefined && runsLeft(sweep) > 0;
}

/** In dollars, by every try of every sitting. Null with no known price. */
export function spentBy({ runs, retried = [], underWay = { runs: 0, cost: 0 } }: Sweep): number | null {
  const { cost } = totalSpending([...runs, ...retried]);
  return cost === null || underWay.cost === null ? null : cost + underWay.cost;
}

/** The same in words. A run that was broken off may have been billed for a reply that never came. */
export function describeSpent(sweep: Sweep): string | undefined {
  const spent = spentBy(sweep);
  if (spent === null) return undefined;
  const isFloor = [...sweep.runs, ...(sweep.retried ?? [])].some((run) => !isFinal(run) && run.turns > 0);
  return `${isFloor ? 'at least ' : ''}${formatDollars(spent)}`;
}

export function isComplete(sweep: Sweep): boolean {
  return runsLeft(sweep) === 0;
}

export function totalSpending(parts: Spending[]): Spending {
  const add = (a: number | null, b: number | null): number | null =>
    a === null || b === null ? null : a + b;
  return parts.reduce(
    (sum, part) => ({
      turns: sum.turns + part.turns,
      inputTokens: add(sum.inputTokens, part.inputTokens),
      outputTokens: add(sum.outputTokens, part.outputTokens),
      cost: add(sum.cost, part.cost),
    }),
    { turns: 0, inputTokens: 0, outputTokens: 0, cost: 0 },
  );
}
