import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { newest, selectionOf, spellOut } from '#shared/budget/selection';
import { layOutCards } from '../../../renderer/context/turn-images/cards';

const [ROOM, WIDEST] = [1190, 150];

function layOut(last: number, keep: number, pins: number[] = []) {
  const sent = selectionOf([...pins, ...spellOut(newest(keep, last, []))]);
  const edge = Math.max(1, last - keep + 1);
  return layOutCards({ first: 1, last, sent, edge, featured: pins }, ROOM, WIDEST);
}

describe('the cards of a turn’s images', () => {
  it('account for every image once, in order and within the room, with each pin on its own', () => {
    const pins = fc.uniqueArray(fc.integer({ min: 1, max: 300 }), { maxLength: 5 });
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 300 }), fc.nat(300), pins, (last, keep, wanted) => {
        const pinned = wanted.filter((pin) => pin <= last);
        const { cards, edgeAt } = layOut(last, keep, pinned);
        expect(spellOut(cards.map((card) => [card.first, card.last]))).toEqual(spellOut([[1, last]]));
        for (const [index, { first, left, width }] of cards.entries()) {
          expect(left + width).toBeLessThanOrEqual((cards[index + 1]?.left ?? ROOM) + 1e-6);
          expect(left > edgeAt).toBe(first > last - keep);
        }
        for (const pin of pinned) expect(cards.find(({ first }) => first === pin).last).toBe(pin);
      }),
      { seed: 20270101 },
    );
  });

  it('keep each of 25 images in sight, and the sent ones whole', () => {
    const widths = layOut(25, 3).cards.map(({ width }) => width);
    expect(widths.slice(22)).toEqual([WIDEST, WIDEST, WIDEST]);
    expect(Math.min(...widths)).toBeGreaterThan(25);
  });

  it('leave the elided ones of 18 wide enough to tell apart, at any N', () => {
    for (let keep = 0; keep <= 18; keep++)
      expect(Math.min(...layOut(18, keep).cards.map(({ width }) => width))).toBeGreaterThan(25);
  });

  it.each([5, 25, 114])('move the edge with every step of N among %i images', (last) => {
    for (let keep = 1; keep <= last; keep++)
      expect(layOut(last, keep).edgeAt).toBeLessThan(layOut(last, keep - 1).edgeAt);
  });

  it('are few however long the session', () => {
    expect(layOut(10_000, 5000).cards.length).toBeLessThan(30);
  });
});
