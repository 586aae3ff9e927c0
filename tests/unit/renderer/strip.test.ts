import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { countOf, includes, newest, selectionOf, spellOut } from '#shared/budget/selection';
import { FOLD_SLOTS, layOutStrip, MIN_SLOTS, slotsIn } from '../../../renderer/context/rows/strip';

describe('a row’s strip of images', () => {
  it('fits its room and accounts for every image once', () => {
    const holes = fc.uniqueArray(fc.integer({ min: 1, max: 80 }), { maxLength: 4 });
    const pins = fc.uniqueArray(fc.integer({ min: 1, max: 80 }), { maxLength: 20 });
    const rooms = fc.integer({ min: MIN_SLOTS, max: 30 });
    fc.assert(
      fc.property(fc.nat(80), fc.nat(90), holes, pins, rooms, (total, keep, lost, pinned, room) => {
        const recent = newest(
          keep,
          total,
          lost.filter((n) => n <= total).sort((a, b) => a - b),
        );
        const sent = selectionOf([...spellOut(recent), ...pinned.filter((n) => n <= total)]);
        const items = layOutStrip(sent, total, room);
        const covered = spellOut(
          items.map((i) => (i.kind === 'tile' ? [i.image, i.image] : [i.first, i.last])),
        );
        const slots = items.reduce((sum, i) => sum + (i.kind === 'tile' ? 1 : FOLD_SLOTS), 0);
        const shownAsSent = items.reduce(
          (sum, i) => sum + (i.kind === 'tile' ? +includes(sent, i.image) : i.sent),
          0,
        );
        expect(covered).toEqual(spellOut([[1, total]]));
        expect(slots).toBe(Math.min(total, room));
        expect(shownAsSent).toBe(countOf(sent));
      }),
      { seed: 20261225, numRuns: 1000 },
    );
  });

  it('folds a long elided run and keeps the edge in sight', () => {
    expect(layOutStrip([[1998, 2000]], 2000, 8)).toEqual([
      { kind: 'fold', first: 1, last: 1994, sent: 0 },
      ...[1995, 1996, 1997, 1998, 1999, 2000].map((image) => ({ kind: 'tile', image })),
    ]);
  });

  it('narrows its tiles before it folds a sent image', () => {
    const sent = [[105, 114]];
    const [fold, ...tiles] = layOutStrip(sent, 114, slotsIn(400, sent));
    expect([fold.sent, tiles.length]).toEqual([0, 10]);
    expect(slotsIn(400, [[112, 114]])).toBe(8);
  });

  const tile = (image) => ({ kind: 'tile', image });

  it('shows an old sent image apart from the elided ones after it', () => {
    expect(
      layOutStrip(
        [
          [1, 1],
          [40, 41],
        ],
        41,
        6,
      ),
    ).toEqual([tile(1), { kind: 'fold', first: 2, last: 38, sent: 0 }, ...[39, 40, 41].map(tile)]);
  });

  it('folds the oldest stretches together when there are too many', () => {
    expect(layOutStrip(selectionOf([1, 10, 20, 40, 41]), 41, 8)).toEqual([
      { kind: 'fold', first: 1, last: 18, sent: 2 },
      tile(19),
      tile(20),
      { kind: 'fold', first: 21, last: 39, sent: 0 },
      tile(40),
      tile(41),
    ]);
  });
});

it('folds no pinned image, and still accounts for every image once', () => {
  const numbers = fc.uniqueArray(fc.integer({ min: 1, max: 60 }), { maxLength: 6 });
  fc.assert(
    fc.property(numbers, fc.nat(12), fc.integer({ min: MIN_SLOTS, max: 30 }), (pins, keep, room) => {
      const sent = selectionOf([...spellOut(newest(keep, 60, [])), ...pins.slice(0, 2)]);
      const items = layOutStrip(sent, 60, room, 0, pins);
      const covered = items.map((i) => (i.kind === 'tile' ? [i.image, i.image] : [i.first, i.last]));
      expect(spellOut(covered)).toEqual(spellOut([[1, 60]]));
      expect(items.map(({ image }) => image)).toEqual(expect.arrayContaining(pins));
    }),
    { seed: 20261225 },
  );
});
