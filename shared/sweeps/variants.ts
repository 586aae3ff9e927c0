import { z } from 'zod';
import { InputError } from '../errors';
import { type Budget, formatKeep, Keep, parseKeep, parsePins, rankOf } from '../log/options';
import { leastOf, withLeast } from '../plan/least';

const Pins = z.array(z.int().positive());

/** One budget that a sweep tries: N, and whichever options the sweep varies. */
export const Variant = z.object({
  keep: Keep,
  /** M: the fewest images that are left when a batch has gone. */
  least: z.int().positive().optional(),
  pins: Pins.optional(),
  recall: z.boolean().optional(),
});
export type Variant = z.infer<typeof Variant>;

const MAX_VALUES = 50;

/** The values to combine. */
export const Axes = z.object({
  keeps: z.array(Keep).min(1),
  leasts: z.array(z.int().positive()).min(1).max(MAX_VALUES).optional(),
  pinSets: z.array(Pins).min(1).max(MAX_VALUES).optional(),
  /** Tries each with recall off and on. */
  variesRecall: z.boolean().optional(),
});
export type Axes = z.infer<typeof Axes>;

function distinct<Value>(values: Value[], keyOf: (value: Value) => string = String): Value[] {
  return [...new Map(values.map((value) => [keyOf(value), value])).values()];
}

function valuesIn(input: string, separator: string, origin: string): string[] {
  const values = input.split(separator);
  if (values.length <= MAX_VALUES) return values;
  throw new InputError(`${origin} has ${values.length} values. Give at most ${MAX_VALUES}.`);
}

/** Reads `1,3,all`, and gives each once, in rising order. */
export function parseKeeps(input: string, origin: string): Keep[] {
  const keeps = input.split(',').map((each) => parseKeep(each, origin));
  return distinct(keeps).sort((a, b) => rankOf(a) - rankOf(b));
}

export function parseLeasts(input: string, origin: string): number[] {
  const words = valuesIn(input, ',', origin);
  if (words.every((word) => /^\s*0*[1-9]\d{0,8}\s*$/.test(word)))
    return distinct(words.map(Number)).sort((a, b) => a - b);
  throw new InputError(`${origin} is ${JSON.stringify(input)}. Give whole numbers from 1, such as 1,3.`);
}

/** Reads `none/first/2,5`. */
export function parsePinSets(input: string, origin: string): number[][] {
  if (/none\s*,|,\s*none/i.test(input))
    throw new InputError(`${origin} is ${JSON.stringify(input)}. Put / between sets, as in none/first/2,5.`);
  return distinct(valuesIn(input, '/', origin).map((set) => parsePins(set, origin)));
}

/** What sets a variant apart besides N, such as "at least 2" and "pin 1". */
export function optionsOf({ least, pins, recall }: Variant): string[] {
  return [
    ...(least === undefined ? [] : [`at least ${least}`]),
    ...(pins === undefined ? [] : [pins.length > 0 ? `pin ${pins.join('+')}` : 'no pins']),
    ...(recall === undefined ? [] : [recall ? 'recall' : 'no recall']),
  ];
}

/** As in "3" or "5 (at least 2, recall)". No two variants read alike. */
export function formatVariant(variant: Variant): string {
  const options = optionsOf(variant);
  return formatKeep(variant.keep) + (options.length > 0 ? ` (${options.join(', ')})` : '');
}

/** `base` as a variant changes it. */
export function budgetOf({ keep, least, pins }: Variant, base: Budget): Budget {
  const budget = { ...base, keep, pins: pins ?? base.pins };
  return least === undefined ? budget : withLeast(budget, least);
}

function whySenseless(variant: Variant, base: Budget): string | undefined {
  const { keep, least, pins = [], recall } = variant;
  if (keep === 'all') return undefined;
  if (least !== undefined && least > keep)
    return `At least ${least} is left out at N = ${keep}: M is above N.`;
  if (pins.length > 0 && pins.length >= keep)
    return `Pin ${pins.join('+')} is left out at N = ${keep}: the pins and the newest image do not all fit.`;
  if (recall && keep === 0) return 'Recall is left out at N = 0, which sends no image.';
  if (least === undefined) return undefined;
  const budget = budgetOf(variant, base);
  if (budget.serverClearing) return `At least ${least} is left out: the API's clearing has no batches.`;
  if (leastOf(budget) === least) return undefined;
  const pinned = budget.pins?.length ? ` with pin ${budget.pins.join('+')}` : '';
  return `At least ${least}${pinned} is left out at N = ${keep}: ${leastOf(budget)} images always stay.`;
}

export interface Combinations {
  /** By rising N. */
  variants: Variant[];
  /** A sentence for each kind of combination that makes no sense. */
  leftOut: string[];
}

export function combine({ keeps, leasts, pinSets, variesRecall }: Axes, base: Budget): Combinations {
  const options = (leasts ?? [undefined]).flatMap((least) =>
    (pinSets ?? [undefined]).flatMap((pins) =>
      (variesRecall ? [false, true] : [undefined]).map((recall) => ({ least, pins, recall })),
    ),
  );
  const variants: Variant[] = [];
  const leftOut = new Set<string>();
  for (const keep of keeps.toSorted((a, b) => rankOf(a) - rankOf(b))) {
    if (keep === 'all' && options.length > 1)
      leftOut.add('N = All is tried in one way only: it elides nothing, so the options change nothing.');
    for (const variant of keep === 'all' ? [{ keep }] : options.map((each) => ({ keep, ...each }))) {
      const reason = whySenseless(variant, base);
      if (reason) leftOut.add(reason);
      else variants.push(variant);
    }
  }
  return { variants: distinct(variants, formatVariant), leftOut: [...leftOut] };
}
