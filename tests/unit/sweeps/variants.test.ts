import fc from 'fast-check';
import { expect, it } from 'vitest';
import { InputError } from '#shared/errors';
import { DEFAULT_BUDGET } from '#shared/log/options';
import { leastOf } from '#shared/plan/least';
import { conclusionOf } from '#shared/sweeps/conclusion';
import {
  budgetOf,
  combine,
  formatVariant,
  parseKeeps,
  parseLeasts,
  parsePinSets,
} from '#shared/sweeps/variants';

const SEEDED = { seed: 16, numRuns: 200 };
const small = fc.integer({ min: 1, max: 8 });
const some = (item) => fc.uniqueArray(item, { minLength: 1, maxLength: 3, selector: String });
const pinSets = some(fc.uniqueArray(small, { maxLength: 2 }).map((pins) => pins.sort()));

it('leaves out what makes no sense, and says so', () => {
  const { variants, leftOut } = combine(
    { keeps: ['all', 1, 3], leasts: [1, 2], pinSets: [[], [1]] },
    DEFAULT_BUDGET,
  );
  expect(variants.map(formatVariant)).toEqual([
    '1 (at least 1, no pins)',
    '3 (at least 1, no pins)',
    '3 (at least 2, no pins)',
    '3 (at least 2, pin 1)',
    'All',
  ]);
  expect(leftOut).toEqual([
    expect.stringContaining('Pin 1 is left out at N = 1'),
    'At least 2 is left out at N = 1: M is above N.',
    'At least 1 with pin 1 is left out at N = 3: 2 images always stay.',
    expect.stringContaining('N = All is tried in one way'),
  ]);
});

it('gives every variant the M that it names, and a name of its own', () => {
  const axes = fc.record({
    keeps: some(fc.nat(8)),
    leasts: some(small),
    pinSets,
    variesRecall: fc.boolean(),
  });
  fc.assert(
    fc.property(axes, fc.boolean(), (each, diff) => {
      const base = { ...DEFAULT_BUDGET, diff };
      const { variants, leftOut } = combine(each, base);
      for (const variant of variants) expect(leastOf(budgetOf(variant, base))).toBe(variant.least);
      const all = each.keeps.length * each.leasts.length * each.pinSets.length * (each.variesRecall ? 2 : 1);
      expect(new Set(variants.map(formatVariant)).size < all).toBe(leftOut.length > 0);
    }),
    SEEDED,
  );
});

it('reads back any list', () => {
  fc.assert(
    fc.property(some(small), pinSets, (numbers, sets) => {
      expect(parseLeasts(numbers.join(' , '), 'M')).toEqual(numbers.toSorted());
      expect(parseKeeps(`ALL,${numbers}`, 'N')).toEqual([...numbers.toSorted(), 'all']);
      expect(parsePinSets(sets.map((pins) => pins.join() || 'None').join(' / '), 'pins')).toEqual(sets);
    }),
    SEEDED,
  );
});

it.each([parseKeeps, parseLeasts, parsePinSets])('%o reads any text, or names the flag', (parse) => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'012,/ -.x') }), (input) => {
      try {
        expect(parse(input, '--flag').flat().every(Number.isInteger)).toBe(true);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
        expect(error.message).toContain('--flag');
      }
    }),
    SEEDED,
  );
});

it('concludes for each variant apart', () => {
  const { variants } = combine({ keeps: [1, 3], variesRecall: true }, DEFAULT_BUDGET);
  const results = ['failure', 'success', 'success', 'failure'];
  const runs = variants.map((variant, index) => ({
    task: 'a',
    ...variant,
    repeat: 1,
    result: results[index],
  }));
  const { headline, caveats, smallestKeep } = conclusionOf({
    tasks: ['a'],
    keeps: [1, 3],
    variants,
    repeat: 1,
    runs,
  });
  expect([smallestKeep, headline]).toEqual([
    1,
    'Of those tried, the smallest N that still works is 1 (recall).',
  ]);
  expect(caveats.slice(-3)).toEqual([
    'N = 1 (no recall) failed at least once.',
    'The 95% ranges of N = 1 (recall), 1 (no recall) overlap, so chance may be all that sets them apart.',
    'N = 3 (recall) failed at least once, with more images allowed.',
  ]);
  const many = { tasks: ['a'], keeps: [1, 3], variants, repeat: 10, runs: Array(10).fill(runs).flat() };
  expect(conclusionOf(many).caveats.join()).not.toContain('chance');
});
