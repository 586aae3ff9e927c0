import { InputError } from '#shared/errors';
import {
  chosenModel,
  type Listing,
  type Model,
  type ModelOverrides,
  modelOf,
  type Price,
} from '#shared/models/models';
import { decimals } from '../ui/forms/number-kinds';

export const RATES = [
  ['input', 'Input'],
  ['output', 'Output'],
  ['cacheRead', 'Cache read'],
  ['cacheWrite', 'Five-minute write'],
  ['cacheWriteHour', 'One-hour write'],
] as const;

export const DOLLARS = decimals(0);

/** A price as it stands in its fields. A field is empty where there is none. */
export type TypedPrice = Record<(typeof RATES)[number][0], string>;

export function typedFrom(price: Price | null): TypedPrice {
  const { input = '', output = '', cacheRead = '', cacheWrite = '', cacheWriteHour = '' } = price ?? {};
  return {
    input: String(input),
    output: String(output),
    cacheRead: String(cacheRead),
    cacheWrite: String(cacheWrite),
    cacheWriteHour: String(cacheWriteHour),
  };
}

export function isSamePrice(a: TypedPrice, b: TypedPrice): boolean {
  return RATES.every(
    ([rate]) => a[rate] === b[rate] || (DOLLARS.read(a[rate]) ?? NaN) === DOLLARS.read(b[rate]),
  );
}

/** A model with plain tools has no price but the one that is entered. */
export function modelToPrice(models: ModelOverrides, id: string, listing?: Listing): Model {
  return listing ? modelOf({ model: id, listing }, models) : chosenModel({ model: id }, models);
}

/** The model's other corrections stay. */
function withoutPrice(models: ModelOverrides, id: string): ModelOverrides {
  const { [id]: { price: _price, ...traits } = {}, ...others } = models;
  return Object.keys(traits).length > 0 ? { ...models, [id]: traits } : others;
}

/** What the model costs with no price of its own: the table's, or the one entered for its family. */
export function inheritedPrice(models: ModelOverrides, id: string, listing?: Listing): Price | null {
  return modelToPrice(withoutPrice(models, id), id, listing).price;
}

/** Empty fields, or the price that it would have anyway, leave no entry, so that the model follows the table again. */
export function withPrice(
  models: ModelOverrides,
  id: string,
  typed: TypedPrice,
  listing?: Listing,
): ModelOverrides {
  if ([null, inheritedPrice(models, id, listing)].some((price) => isSamePrice(typed, typedFrom(price))))
    return withoutPrice(models, id);

  const [input, output, cacheRead, cacheWrite, cacheWriteHour] = RATES.map(([rate]) =>
    DOLLARS.read(typed[rate]),
  );
  if (input === undefined || output === undefined || cacheRead === undefined)
    throw new InputError(`Give the input, output and cache read prices of ${id}, each ${DOLLARS.expected}.`);
  if (RATES.some(([rate]) => typed[rate].trim() && DOLLARS.read(typed[rate]) === undefined))
    throw new InputError(`Give each write price of ${id} as ${DOLLARS.expected}, or leave it empty.`);
  if (cacheRead > input)
    throw new InputError(`A cache read costs less than plain input. Check the two for ${id}.`);
  // Spread, so that a surcharge on long prompts outlasts the correction.
  const price = {
    ...modelToPrice(models, id, listing).price,
    input,
    output,
    cacheRead,
    cacheWrite,
    cacheWriteHour,
  };
  return { ...models, [id]: { ...models[id], price } };
}
