import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { patiently } from '../../../electron/patience';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function waitForEver(options = {}) {
  const seen = { slow: [], wait: undefined, error: undefined };
  const patience = { deadlineMs: 60_000, timedOut: () => new Error('Too slow'), ...options };
  patiently({ ...patience, onSlow: (isSlow) => seen.slow.push(isSlow) }, (wait) => {
    seen.wait = wait;
    return new Promise(() => {});
  }).catch((error) => {
    seen.error = error;
  });
  return seen;
}

it('speaks up after a few seconds, and gives up only after a whole deadline with no progress', async () => {
  const seen = waitForEver();
  await vi.advanceTimersByTimeAsync(59_000);
  seen.wait.onProgress();
  await vi.advanceTimersByTimeAsync(59_000);
  expect(seen).toMatchObject({ slow: [true, false, true], error: undefined });
  await vi.advanceTimersByTimeAsync(1000);
  expect(seen).toMatchObject({ slow: [true, false, true, false], error: new Error('Too slow') });
  expect(seen.wait.signal.aborted).toBe(true);
});

it('yields to its signal although the work does not, and leaves no timer', async () => {
  const stopper = new AbortController();
  const seen = waitForEver({ signal: stopper.signal });
  stopper.abort(new Error('Stop'));
  await vi.advanceTimersByTimeAsync(0);
  expect(seen).toMatchObject({ slow: [], error: new Error('Stop') });
  expect(vi.getTimerCount()).toBe(0);
});
