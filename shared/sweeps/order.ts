import { z } from 'zod';
import { formatDollars, plural } from '../format';
import { ReachChoice } from '../network/reach';
import { Axes, type Combinations } from './variants';

export const SWEEP_LIMITS = { parallel: 500, runs: 10_000, fileBytes: 1_000_000 } as const;

/** It names a folder. */
export const SweepId = z.string().regex(/^[a-z0-9][a-z0-9-]{0,63}$/);

/** What each sitting of a sweep may choose afresh. */
export const Pace = z.object({
  parallel: z.int().min(1).max(SWEEP_LIMITS.parallel),
  /** In dollars, for all sittings together. */
  cap: z.number().positive().optional(),
});
export type Pace = z.infer<typeof Pace>;

/** A sweep as a window asks for it. The task file comes as text, since a page never names a path on the host. */
export const SweepOrder = z.object({
  file: z.string().min(1).max(255),
  source: z.string().max(SWEEP_LIMITS.fileBytes, 'The task file is over 1 MB. Split it into smaller files.'),
  model: z.string().trim().min(1),
  /** Its ports and hosts are added to each task's own. */
  ...ReachChoice.shape,
  network: z.boolean(),
  ...Axes.shape,
  repeat: z.int().positive(),
  ...Pace.shape,
});
export type SweepOrder = z.infer<typeof SweepOrder>;

export interface ExampleFile {
  file: string;
  source: string;
}

export interface SweepEstimate extends Combinations {
  tasks: number;
  runs: number;
  /** In dollars. Null when the model has no known price. */
  cost: number | null;
  /** What the figure rests on, a sentence each. */
  assumptions: string[];
  /** Only for a window: the paths in the tasks, whose files it must upload. */
  paths?: string[];
}

export function describeEstimate({ tasks, variants, runs, cost }: SweepEstimate): string {
  const size = `${plural(runs, 'run')} (${plural(tasks, 'task')}, ${plural(variants.length, 'variant')})`;
  return `${size}. ${cost === null ? 'The cost is unknown.' : `Estimated cost: about ${formatDollars(cost)}.`}`;
}
