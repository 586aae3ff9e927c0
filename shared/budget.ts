import { z } from 'zod';
import { InputError } from './errors';

/** N: the most images that a request may hold. */
export const Keep = z.union([z.int().nonnegative(), z.literal('all')], {
  error: 'expected a whole number, 0 or more, or "all"',
});
export type Keep = z.infer<typeof Keep>;

export const Budget = z.object({ keep: Keep });
export type Budget = z.infer<typeof Budget>;

export const DEFAULT_KEEP = 3;

/** `origin` names the flag, variable or field, so that the message can point at it. */
export function parseKeep(input: string, origin: string): Keep {
  const word = input.trim().toLowerCase();
  const parsed = Keep.safeParse(/^\d+$/.test(word) ? Number(word) : word);
  if (parsed.success) return parsed.data;
  throw new InputError(
    `${origin} is ${JSON.stringify(input)}. Give the number of images to send (0 or more), or "all".`,
  );
}

export function formatKeep(keep: Keep): string {
  return keep === 'all' ? 'All' : String(keep);
}

export function sameBudget(a: Budget, b: Budget): boolean {
  return a.keep === b.keep;
}

/** How many of the `available` images the budget lets through. */
export function allowance({ keep }: Budget, available: number): number {
  return keep === 'all' ? available : Math.min(keep, available);
}
