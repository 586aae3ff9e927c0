import { z } from 'zod';
import type { ImageBudget } from '../budget/images';
import { InputError } from '../errors';

/** N: the most images that a request may hold. */
export const Keep = z.union([z.int().nonnegative(), z.literal('all')], {
  error: 'expected a whole number, 0 or more, or "all"',
});
export type Keep = z.infer<typeof Keep>;

/** N and the options beside it. */
export const Budget = z.object({
  keep: Keep,
  /** K: how many images go at a time. Where it is above N, N counts. */
  batch: z.int().positive(),
  /** Whether new screenshots come with what changed. */
  diff: z.boolean(),
  /** For new screenshots. The quality is JPEG's. */
  format: z.enum(['png', 'jpeg']),
  quality: z.int().min(1).max(100),
  /** Upload every image, and have the API clear all tool results but the last N. */
  serverClearing: z.boolean(),
  /** The numbers of the images to keep however old they get. They count towards N. */
  pins: z.array(z.int().positive()).optional(),
});
export type Budget = z.infer<typeof Budget>;

/** What the proxy can apply to another agent's requests. */
export const ProxyBudget = Budget.pick({ keep: true, batch: true, pins: true }).partial({ batch: true });
export type ProxyBudget = z.infer<typeof ProxyBudget>;

export const DEFAULT_BUDGET: Budget = {
  keep: 3,
  batch: 1,
  diff: false,
  format: 'png',
  quality: 80,
  serverClearing: false,
};

/** In the log, an option that is left out has its default. */
export const LoggedBudget = Budget.partial()
  .required({ keep: true })
  .transform((given): Budget => ({ ...DEFAULT_BUDGET, ...given }));

/** `origin` names the flag, variable or field, so that the message can point at it. */
export function parseKeep(input: string, origin: string): Keep {
  const word = input.trim().toLowerCase();
  const parsed = Keep.safeParse(/^\d+$/.test(word) ? Number(word) : word);
  if (parsed.success) return parsed.data;
  throw new InputError(
    `${origin} is ${JSON.stringify(input)}. Give the number of images to send (0 or more), or "all".`,
  );
}

/** Reads `2,5`, `first` or `none`. */
export function parsePins(input: string, origin: string): number[] {
  if (/^\s*none\s*$/i.test(input)) return [];
  const words = input.toLowerCase().split(',');
  const pins = words.map((word) => word.trim().replace(/^first$/, '1'));
  if (pins.every((pin) => /^0*[1-9]\d{0,8}$/.test(pin)))
    return [...new Set(pins.map(Number))].sort((a, b) => a - b);
  throw new InputError(
    `${origin} is ${JSON.stringify(input)}. Give image numbers, counted from 1, such as 2,5, or "first" or "none".`,
  );
}

/** For putting values of N in order. */
export function rankOf(keep: Keep): number {
  return keep === 'all' ? Number.MAX_VALUE : keep;
}

export function formatKeep(keep: Keep): string {
  return keep === 'all' ? 'All' : String(keep);
}

/** Lists count by what they hold, and an empty one is as none. */
export function sameOption(a: unknown, b: unknown): boolean {
  return String(a ?? '') === String(b ?? '');
}

const OPTIONS = Budget.keyof().options;

export function sameBudget(a: Budget, b: Budget): boolean {
  return OPTIONS.every((option) => sameOption(a[option], b[option]));
}

/** How many tool results the API is asked to keep, if it is asked to clear any. At N = 0 no image is uploaded. */
export function resultsKept({ keep, serverClearing }: Budget): number | undefined {
  return serverClearing && keep !== 'all' && keep > 0 ? keep : undefined;
}

/** A server that takes only plain tools clears nothing, so we elide for it. */
export function budgetFor({ plainTools }: { plainTools?: boolean }, budget: Budget): Budget {
  return plainTools && budget.serverClearing ? { ...budget, serverClearing: false } : budget;
}

/** The options as they bear on which images a body holds. */
export function imageBudgetOf(budget: Budget): ImageBudget {
  const keep = budget.keep === 'all' || resultsKept(budget) ? Infinity : budget.keep;
  return { keep, batch: budget.batch, pins: budget.pins, perTurn: budget.diff ? 2 : 1 };
}
