import { watch } from 'node:fs';
import type { Push } from '#shared/contract';
import { LogReader } from '../store/log-reader';
import { coalesce } from './coalesce';
import type { Sessions } from './sessions';

const ACTIVITY_INTERVAL_MS = 50;

/**
 * Pushes a session's log to a window, and then whatever is added to it, until `signal` aborts. It
 * reads the file, so a session that another process runs looks like one of our own.
 */
export async function feedEvents(
  session: string,
  folder: string,
  push: (message: Push) => void,
  signal: AbortSignal,
): Promise<void> {
  const reader = new LogReader(folder);
  let from = 0;
  const pump = coalesce(async () => {
    const { events, problems } = await reader.read();
    if (signal.aborted || events.length + problems.length === 0) return;
    push({ type: 'events', session, from, events, problems });
    from += events.length;
  });
  // A log that was deleted has nothing more to tell.
  const ignore = (): void => {};
  watch(reader.path, { signal }, () => pump().catch(ignore)).on('error', ignore);
  await pump();
}

/** Pushes what a session is doing, no more often than an eye can follow. */
export function feedActivity(
  session: string,
  sessions: Sessions,
  push: (message: Push) => void,
  signal: AbortSignal,
): void {
  let isDue = false;
  const send = (): void => {
    isDue = false;
    if (!signal.aborted)
      push({ type: 'activity', session, activity: sessions.find(session)?.activity ?? null });
  };
  const onActivity = (changed: string): void => {
    if (changed !== session || isDue) return;
    isDue = true;
    setTimeout(send, ACTIVITY_INTERVAL_MS);
  };
  if (signal.aborted) return;
  sessions.on('activity', onActivity);
  signal.addEventListener('abort', () => sessions.off('activity', onActivity));
  send();
}
