import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decimals, KEEPS, wholeNumbers } from '../../../renderer/ui/forms/number-kinds';

it.each(['', ' ', '2,5', '1 2', '-1', '0x10', '5px', '1.2.3', 'Infinity', '1e999'])(
  'takes no part of %j',
  (text) => {
    for (const kind of [wholeNumbers(0), decimals(0), KEEPS]) expect(kind.read(text)).toBeUndefined();
  },
);

it('holds a number to its range', () => {
  expect(['0', '1', ' 10 ', '12', '2.5'].map(wholeNumbers(1, 10).read)).toEqual([
    undefined,
    1,
    10,
    undefined,
    undefined,
  ]);
  expect(['0', '.5', '2.'].map(decimals(0.01).read)).toEqual([undefined, 0.5, 2]);
});

it('reads back whatever it shows', () => {
  const roundTrip = (kind, values) =>
    fc.assert(
      fc.property(values, (value) => kind.read(kind.write(value)) === value),
      { seed: 1 },
    );
  roundTrip(wholeNumbers(0), fc.maxSafeNat());
  roundTrip(decimals(0), fc.double({ min: 0, noNaN: true, noDefaultInfinity: true }));
  roundTrip(KEEPS, fc.oneof(fc.nat(), fc.constant('all')));
});
