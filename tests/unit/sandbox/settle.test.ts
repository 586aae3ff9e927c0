import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import type { Helper } from '../../../electron/sandbox/helper';
import { type Activity, settle } from '../../../electron/sandbox/settle';

let now: number;
vi.mock('node:timers/promises', () => ({
  setTimeout: async (ms: number) => {
    now += ms;
  },
}));
beforeEach(() => {
  now = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => now);
});
afterEach(() => vi.restoreAllMocks());

/** Settles a sandbox that is active and then paints until the given times. */
function settleWith({ activity = 'computing' as Activity, activeUntil = 0, paintsUntil = 0 }) {
  const screen = {
    get changedAt() {
      return now >= paintsUntil ? paintsUntil : now >= activeUntil ? now : -Infinity;
    },
  };
  const call = async () => {
    return now < activeUntil ? activity : null;
  };
  return settle(screen, { call } as Pick<Helper, 'call'>, 6000);
}

it('ends a moment after the last paint', async () => {
  expect(await settleWith({ activeUntil: 1500, paintsUntil: 1610 })).toBeUndefined();
  expect(now).toBe(1730);
});

it('does not take the time between two slow answers for quiet', async () => {
  const call = vi.fn(async () => {
    now += 500;
    return now === 500 ? 'computing' : null;
  });
  await settle({ changedAt: 0 }, { call } as Pick<Helper, 'call'>, 6000);
  expect(call).toHaveBeenCalledTimes(3);
});

it.each([
  ['painting', { paintsUntil: Infinity }],
  ['computing', { activeUntil: Infinity }],
  ['waiting', { activeUntil: Infinity, activity: 'waiting' as const }],
])('reports %s at the cap', async (expected, sandbox) => {
  expect(await settleWith(sandbox)).toBe(expected);
  expect(now).toBe(6000);
});
