import { setTimeout as sleep } from 'node:timers/promises';
import type { Helper } from './helper';
import type { Screen } from './screen';

export const SETTLE_CAP_MS = 6000;
const QUIET_MS = 120;
const POLL_MS = 20;
/** A video on a loaded host may show no more than a frame in this time. */
const SLOWEST_FRAME_MS = 1000;

export type Activity = 'painting' | 'computing' | 'waiting';

/**
 * Waits until nothing has been painted and no process has been at work for a moment: a program that is
 * starting leaves the screen still for seconds. At the cap it gives up, and tells what was going on.
 */
export async function settle(
  screen: Pick<Screen, 'changedAt'>,
  helper: Pick<Helper, 'call'>,
  capMs: number,
  signal?: AbortSignal,
): Promise<Activity | undefined> {
  const deadline = performance.now() + capMs;
  let lastActivity: Activity = 'computing';
  let idleSince: number | undefined;
  for (;;) {
    const activity = await helper.call('activity', {}, signal);
    const now = performance.now();
    lastActivity = activity ?? lastActivity;
    // From the first idle answer, not the last busy one: on a loaded host, work goes on unseen between them.
    idleSince = activity ? undefined : (idleSince ?? now);
    const quietFor = now - Math.max(idleSince ?? now, screen.changedAt);
    if (quietFor >= QUIET_MS) return undefined;
    if (now >= deadline) return now - screen.changedAt < SLOWEST_FRAME_MS ? 'painting' : lastActivity;
    await sleep(Math.min(POLL_MS, QUIET_MS - quietFor));
  }
}
