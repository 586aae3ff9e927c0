import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { countSent } from '#shared/budget/images';
import { spellOut } from '#shared/budget/selection';
import { findBargain } from '#shared/forecast/bargain';
import { costAt, costUnder, traceCurve } from '#shared/forecast/cost-curve';
import { Preview } from '#shared/forecast/preview';
import { DEFAULT_BUDGET, imageBudgetOf } from '#shared/log/options';
import { formatRange, leastOf, withKeep, withLeast } from '#shared/plan/least';
import { advise, describeAdvice } from '../../../renderer/insights/cost/advice';
import { anyPinnedBudget, SEED } from '../../support/arbitraries';
import { computer } from '../../support/fake-api';
import { converse } from '../../support/journal';

const exactly = (keep) => ({ ...DEFAULT_BUDGET, keep });
const lastOf = (steps) => [...steps].findLast(Boolean);
const look = { text: 'So. '.repeat(20), calls: [computer('screenshot')] };

describe('M', () => {
  it('is the fewest images that a full budget sends', () => {
    fc.assert(
      fc.property(anyPinnedBudget, (budget) => {
        fc.pre(leastOf(budget) !== undefined);
        const counts = Array.from({ length: 30 }, (_, more) =>
          countSent(budget.keep + more, imageBudgetOf(budget)),
        );
        expect([Math.min(...counts), Math.max(...counts)]).toEqual([leastOf(budget), budget.keep]);
      }),
      SEED,
    );
  });

  it('stays while N moves above it, and an exact N stays exact', () => {
    const range = withLeast(exactly(10), 3);
    const moved = (budget) => [12, 4, 3, 2, 0, 'all'].map((keep) => formatRange(withKeep(budget, keep)));
    expect(range.batch).toBe(8);
    expect(moved(range)).toEqual(['3 to 12', '3 to 4', '3', '2', '0', 'All']);
    expect(moved(exactly(5))).toEqual(['12', '4', '3', '2', '0', 'All']);
  });

  it('leaves room for the pins and the newest turn', () => {
    expect(leastOf(withLeast({ ...exactly(10), pins: [1, 2], diff: true }, 0))).toBe(4);
  });
});

describe('a budget that costs less and never shows less', () => {
  it('is found, saves what it says, and needs a price', async () => {
    const { conversation, model, exchange } = await converse({ script: () => look });
    await exchange(30, { width: 1280, height: 800 });
    const preview = new Preview(conversation, model);
    for (const budget of [exactly(3), exactly(10), { ...exactly(4), pins: [2] }]) {
      const { budget: offered, saving } = lastOf(findBargain(preview, budget));
      expect(saving).toBeCloseTo(costUnder(preview, budget) - costUnder(preview, offered), 9);
      const rows = preview.whatIf(offered);
      for (const [index, { sent }] of preview.whatIf(budget).entries())
        expect(spellOut(rows[index].sent)).toEqual(expect.arrayContaining(spellOut(sent)));
    }
    expect(lastOf(findBargain(preview, exactly(0)))).toBeUndefined();
    expect(lastOf(findBargain(preview, exactly(40)))).toBeUndefined();
    expect(
      lastOf(findBargain(new Preview(conversation, { ...model, price: null }), exactly(10))),
    ).toBeUndefined();

    const curve = lastOf(traceCurve(preview, DEFAULT_BUDGET, 3));
    expect(costAt(curve, 10)).toBe(costUnder(preview, { ...exactly(10), batch: 8 }));
    expect(costAt(curve, 2)).toBe(costUnder(preview, exactly(2)));
  });
});

it('says why an N that elides nothing can cost more than All', async () => {
  const { conversation, model, journal, exchange, ask } = await converse({ script: () => look });
  await exchange(3);
  for (let turn = 0; turn < 8; turn++) {
    await ask();
    const [{ call }] = conversation.openSteps;
    const parts = [{ type: 'text', text: 'Output. '.repeat(200) }];
    journal.append({ type: 'result', call: call.id, parts, isError: false });
  }
  const advice = lastOf(advise(new Preview(conversation, model), exactly(3), 'all'));
  expect(describeAdvice(advice)).toMatch(/^N = 3 elides nothing, yet costs more than All/);
});
