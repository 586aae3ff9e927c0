import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, expect, it, vi } from 'vitest';
import { bash } from '../../support/fake-api';
import { converse } from '../../support/journal';

vi.mock('node:timers/promises', { spy: true });
beforeEach(() => {
  vi.mocked(sleep).mockReset();
});

const overloaded = { status: 529, type: 'overloaded_error', message: 'Overloaded' };
const limited = (headers) => ({ error: { status: 429, type: 'rate_limit_error', message: 'Slow', headers } });

function skipWaits() {
  vi.mocked(sleep).mockResolvedValue(undefined);
  return () => vi.mocked(sleep).mock.calls.map(([delay]) => delay);
}

it('waits as long as the API says', async () => {
  const waits = skipWaits();
  const script = [limited({ 'retry-after': '17' }), limited({ 'retry-after-ms': '250' })];
  await (await converse({ script })).ask();
  expect(waits()).toEqual([expect.closeTo(17_000, -2), expect.closeTo(250, -2)]);
});

it("waits out another server's rate limit that names no time", async () => {
  const waits = skipWaits();
  await (await converse({ script: [limited({}), limited({})] })).ask();
  expect(waits()).toEqual([expect.closeTo(1000, -2), expect.closeTo(2000, -2)]);
});

it('names a server that is not running', async () => {
  skipWaits();
  const { ask, api } = await converse({ script: [] });
  await api.close();
  await expect(ask()).rejects.toThrow(`Nothing listens at ${api.url}.`);
});

it('otherwise doubles the wait, and gives up after eight tries', async () => {
  const waits = skipWaits();
  const { ask } = await converse({ script: () => ({ error: overloaded }) });
  await expect(ask()).rejects.toThrow('529: Overloaded.');
  expect(waits()).toEqual([1, 2, 4, 8, 16, 32, 60].map((seconds) => seconds * 1000));
});

it.each([{ streamError: overloaded }, { cut: true }])(
  'offers a call to run only once when its first stream ends in %j',
  async (end) => {
    skipWaits();
    const step = { calls: [bash('echo once')] };
    const { api, conversation, ask } = await converse({ script: [{ ...step, ...end }, step] });
    await ask();
    expect(api.received).toHaveLength(2);
    expect(conversation.turns.flatMap(({ steps }) => steps)).toHaveLength(1);
  },
);

it('shows a countdown that Stop cancels', async () => {
  const { api, activities, stopper, ask } = await converse({ script: [limited({ 'retry-after': '3600' })] });
  const before = Date.now();
  const asking = ask();
  await vi.waitUntil(() => activities.at(-1)?.kind === 'retrying', { timeout: 10_000 });
  expect(activities.at(-1).until).toBeGreaterThanOrEqual(before + 3_600_000);
  stopper.abort();
  await expect(asking).rejects.toThrow(/abort/);
  expect(activities.at(-1)).toBeNull();
  expect(api.received).toHaveLength(1);
});

it.each([
  [{ 'retry-after': '86400' }, '24 hours'],
  [{ 'retry-after': '2592000' }, '720 hours'],
  [{ 'retry-after-ms': '7200000' }, '2 hours'],
  [{ 'retry-after': new Date(Date.now() + 5 * 3_600_000).toUTCString() }, '5 hours'],
])('ends the run on %j, and says how long the API wants', async (headers, wait) => {
  const { api, ask } = await converse({ script: [limited(headers)] });
  await expect(ask()).rejects.toThrow(`429: Slow. It asks for a wait of about ${wait}.`);
  expect(api.received).toHaveLength(1);
});
