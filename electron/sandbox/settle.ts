import { setTimeout as sleep } from 'node:timers/promises';
import type { Helper } from './helper';
import type { Screen } from './screen';

export const SETTLE_CAP_MS = 6000;
const QUIET_MS = 120;
const POLL_MS = 20;

export type Activity = 'painting' | 'computing';

/**
 * Waits until nothing has been painted and no process has been at work for a moment: a program that is
 * starting leaves the screen still for seconds. At the cap it gives up, and tells what was going on.
 */
export async function settle(
  screen: Screen,
  helper: Helper,
  capMs: number,
  signal?: AbortSignal,
): Promise<Activity | undefined> {
  const startedAt = performance.now();
  let busyAt = startedAt;
  for (;;) {
    if (await helper.call('busy', {}, signal)) busyAt = performance.now();
    const now = performance.now();
    const painting = now - screen.changedAt < QUIET_MS;
    if (!painting && now - busyAt >= QUIET_MS) return undefined;
    if (now - startedAt >= capMs) return painting ? 'painting' : 'computing';
    await sleep(POLL_MS);
  }
}
