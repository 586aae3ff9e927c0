import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { DEFAULT_SETTINGS } from '#shared/app/settings';
import { spellOut } from '#shared/budget/selection';
import { PRUNE_EVERY_40, planBaseline, roundedToTens } from '#shared/forecast/baselines';
import {
  coarseToFine,
  costAt,
  costUnder,
  rivalOf,
  searchBatches,
  traceCurve,
} from '#shared/forecast/cost-curve';
import { Preview } from '#shared/forecast/preview';
import { text } from '#shared/log/content';
import { Conversation } from '#shared/log/conversation';
import { DEFAULT_BUDGET } from '#shared/log/options';
import { NO_USAGE } from '#shared/models/cost';
import { planAsSent } from '#shared/plan/plan';
import { createSetup } from '../../../electron/agent/setup';
import { advise, describeAdvice, summariseAdvice } from '../../../renderer/insights/cost/advice';
import { breakEven, prolong } from '../../../renderer/insights/cost/break-even';
import { findHump } from '../../../renderer/insights/cost/hump';
import { landmarksOf } from '../../../renderer/insights/map/landmarks-of';
import { anyBudget, anyLog, MODEL, SEED } from '../../support/arbitraries';

const ref = { id: 'a'.repeat(64), bytes: 100, width: 1280, height: 800, mediaType: 'image/png' };
const lastOf = (search) => [...search].findLast(Boolean);
const previewOf = (events) => new Preview(new Conversation(events), MODEL);

/** A session whose turns get these numbers of screenshots. `before` adds events ahead of a turn. */
function sessionOf(counts, before = {}) {
  const conversation = new Conversation();
  const log = (draft) => conversation.apply({ ...draft, at: conversation.events.length * 1000 });
  log(createSetup(DEFAULT_SETTINGS));
  log({ type: 'message', from: 'user', parts: [text('Go')] });
  for (const [index, count] of counts.entries()) {
    if (before[index + 1]) log(before[index + 1]);
    log({ type: 'request', ...planAsSent(conversation, conversation.next, MODEL), hash: '' });
    const call = { type: 'tool_use', id: `call${index}`, name: 'computer', input: {} };
    log({
      type: 'reply',
      content: [text('word '.repeat(80)), call],
      stopReason: 'tool_use',
      usage: NO_USAGE,
    });
    const parts = Array.from({ length: count }, () => ({ type: 'image', kind: 'screenshot', ref }));
    log({ type: 'result', call: call.id, parts, isError: count === 0 });
  }
  return new Preview(conversation, MODEL);
}
const steady = (turns) => sessionOf(Array(turns).fill(1));

describe('the baselines', () => {
  const anyCounts = fc.array(fc.nat(3), { minLength: 1, maxLength: 90, size: 'max' });

  /** Runs an agent that prunes its own list of images, in place, before each request. */
  function sentBy(prune, counts) {
    const held = [];
    let taken = 0;
    return counts.map((count) => {
      prune(held);
      const sent = [...held];
      for (let image = 0; image < count; image++) held.push(++taken);
      return sent;
    });
  }
  const planned = (pruning, counts) =>
    planBaseline(sessionOf(counts), DEFAULT_BUDGET, pruning).map(({ sent }) => spellOut(sent));

  it('rounds removal down to tens', () => {
    fc.assert(
      fc.property(anyCounts, fc.integer({ min: 1, max: 30 }), (counts, keep) => {
        const prune = (held) => {
          const excess = Math.max(0, held.length - keep);
          held.splice(0, excess - (excess % 10));
        };
        expect(planned(roundedToTens(keep), counts)).toEqual(sentBy(prune, counts));
      }),
      SEED,
    );
  });

  it('so sends three images at N = 1 when three exist', () => {
    expect(planned(roundedToTens(1), [1, 1, 1, 1]).at(-1)).toEqual([1, 2, 3]);
  });

  it('keeps 3 and prunes every 40', () => {
    const prune = (held) => {
      while (held.length >= 3 + 40) held.splice(0, 40);
    };
    fc.assert(
      fc.property(anyCounts, (counts) => {
        expect(planned(PRUNE_EVERY_40, counts)).toEqual(sentBy(prune, counts));
      }),
      SEED,
    );
  });

  it('marks the tail alone', () => {
    for (const plan of planBaseline(steady(15), DEFAULT_BUDGET, roundedToTens(1)))
      expect(plan.marks).toEqual([plan.turn.extent.blocks - 1]);
  });
});

describe('the curve', () => {
  it('visits every number once, and both ends in a short first pass', () => {
    fc.assert(
      fc.property(fc.nat(3000), (last) => {
        const passes = [...coarseToFine(0, last)];
        expect(passes.flat().sort((a, b) => a - b)).toEqual([...Array(last + 1).keys()]);
        expect(passes[0]).toEqual(expect.arrayContaining([0, last]));
        expect(passes[0].length).toBeLessThanOrEqual(20);
      }),
      SEED,
    );
  });

  it('gives the cost that the rows add up to, for any N', () => {
    fc.assert(
      fc.property(anyLog, anyBudget, fc.nat(60), (events, budget, keep) => {
        const preview = previewOf(events);
        const rows = preview.whatIf({ ...budget, keep });
        const total = rows.reduce((sum, { cost }) => sum + cost, 0);
        expect(costAt(lastOf(traceCurve(preview, budget)), keep)).toBeCloseTo(total, 9);
      }),
      SEED,
    );
  });

  it('finds a batch size that no other beats', () => {
    const preview = steady(60);
    const budget = { ...DEFAULT_BUDGET, keep: 25 };
    const costs = Array.from({ length: 25 }, (_, index) =>
      costUnder(preview, { ...budget, batch: index + 1 }),
    );
    const cost = Math.min(...costs);
    expect(lastOf(searchBatches(preview, budget))).toEqual({ batch: costs.indexOf(cost) + 1, cost });
  });

  it('compares with All, unless only an N between is cheaper', () => {
    const curve = [1, 5, 3, 2, 4].map((cost, keep) => ({ keep: keep === 4 ? 'all' : keep, cost }));
    expect(curve.map((point) => rivalOf(curve, point))).toEqual(['all', 'all', 3, 'all', 'all']);
  });
});

describe('the hump', () => {
  const humpOf = (preview, budget = DEFAULT_BUDGET) =>
    findHump(preview, budget, lastOf(traceCurve(preview, budget)));

  it('stands at the dearest N, which costs more than All', () => {
    const preview = steady(30);
    const { keep, cost, sentence } = humpOf(preview);
    for (const other of [keep - 1, keep + 1, 'all'])
      expect(costUnder(preview, { ...DEFAULT_BUDGET, keep: other })).toBeLessThan(cost);
    expect(sentence).toContain('a newly elided image is full price');
  });

  it('names the API’s clearing when that is the cause', () => {
    expect(humpOf(steady(30), { ...DEFAULT_BUDGET, serverClearing: true }).sentence).toContain('clearing');
  });

  it('is absent with no images, and with no cache to lose', () => {
    expect(humpOf(sessionOf(Array(30).fill(0)))).toBeUndefined();
    const uncached = { ...MODEL, takesMarks: false, automaticCache: undefined };
    expect(humpOf(new Preview(steady(30).conversation, uncached))).toBeUndefined();
  });
});

describe('breaking even', () => {
  it('extrapolates a short session to the turn that a long one reaches', () => {
    const { kind, turn } = breakEven(steady(200), DEFAULT_BUDGET, 'all');
    const excess = (preview) =>
      costUnder(preview, DEFAULT_BUDGET) - costUnder(preview, { ...DEFAULT_BUDGET, keep: 'all' });
    expect(kind).toBe('reached');
    expect(excess(steady(turn - 1))).toBeGreaterThan(0);
    expect(excess(steady(turn))).toBeLessThan(0.0001);
    expect(breakEven(steady(20), DEFAULT_BUDGET, 'all')).toEqual({ kind: 'extrapolated', turn });
  });

  it('says that more would cost less, and that the turn is extrapolated', () => {
    expect(describeAdvice(lastOf(advise(steady(20), DEFAULT_BUDGET, 'all')))).toMatch(
      /sending every image would cost \$[\d.]+ less\. If it goes on like this, N = 3 breaks even at turn \d+\.$/,
    );
  });

  it('says in one line which is cheaper, before and after it breaks even', () => {
    const { turn } = breakEven(steady(20), DEFAULT_BUDGET, 'all');
    const gist = (turns) => summariseAdvice(lastOf(advise(steady(turns), DEFAULT_BUDGET, 'all')));
    expect(gist(20)).toMatch(new RegExp(`^All costs \\$\\d\\.\\d\\d less, until about turn ${turn}\\.$`));
    expect(gist(turn + 20)).toMatch(/^This costs \$\d\.\d\d less than All\.$/);
  });

  it("prolongs any session without changing its past, or the order of its requests' times", () => {
    fc.assert(
      fc.property(anyLog, (events) => {
        const { turns } = new Conversation(events);
        const longer = prolong(new Conversation(events), 3).turns;
        const times = longer.map(({ request }) => request.at);
        expect(longer).toHaveLength(3 * turns.length);
        expect(longer.slice(0, turns.length).map(({ extent }) => extent)).toEqual(
          turns.map(({ extent }) => extent),
        );
        expect(times).toEqual(times.toSorted((a, b) => a - b));
      }),
      SEED,
    );
  });
});

it('finds the cache misses, changes of N and errors for the map', () => {
  const { asSent } = sessionOf([1, 1, 0, 1, 1], {
    4: { type: 'budget', budget: { ...DEFAULT_BUDGET, keep: 1 } },
  });
  const labels = asSent.map((plan, index) => landmarksOf(plan, asSent[index - 1]).map(({ label }) => label));
  expect(labels).toEqual([[], [], ['an action failed'], ['Images changed', 'N 3 → 1'], ['Images changed']]);
});
