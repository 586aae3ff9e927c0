import { addAbortListener } from 'node:events';
import type { Wait } from '../patience';
import type { Backend, DesktopOptions, DesktopState, ListedDesktop, OnDelay } from './backend';
import { type Caller, withEngine } from './waiting';

/** How long after Stop an engine may still name the desktop that it was making, so that it can be removed. */
const GRACE_MS = 3000;

/** `withEngine` for a call that can say what it waits for. Its own words then stand in for ours. */
async function withDelays<T>(
  backend: Backend,
  goal: string,
  call: (signal: AbortSignal, onDelay: OnDelay) => Promise<T>,
  caller: Caller,
): Promise<T> {
  let delay: string | undefined;
  const onWaiting = (what: string | undefined): void => {
    if (!delay) caller.onWaiting?.(what);
  };
  const work = ({ signal, onProgress }: Wait): Promise<T> =>
    call(signal, (what) => {
      if (signal.aborted) return;
      onProgress();
      if (what !== delay) caller.onWaiting?.(what);
      delay = what;
    });
  try {
    return await withEngine(backend, goal, work, { ...caller, onWaiting });
  } finally {
    if (delay) caller.onWaiting?.(undefined);
  }
}

/** Gives the id even if the caller has just aborted. Whoever gets it must then remove the desktop. */
export async function createDesktop(
  backend: Backend,
  options: DesktopOptions,
  caller: Caller,
): Promise<string> {
  const { signal: stop } = caller;
  stop?.throwIfAborted();
  const late = new AbortController();
  const giveUpSoon = (): void => void setTimeout(() => late.abort(stop?.reason), GRACE_MS).unref();
  const listening = stop && addAbortListener(stop, giveUpSoon);
  try {
    return await withDelays(
      backend,
      'start the sandbox',
      (signal, onDelay) => backend.create(options, signal, onDelay),
      {
        ...caller,
        signal: late.signal,
      },
    );
  } finally {
    listening?.[Symbol.dispose]();
  }
}

export function listDesktops(
  backend: Backend,
  session: string | undefined,
  caller: Caller,
): Promise<ListedDesktop[]> {
  return withEngine(backend, 'list its containers', ({ signal }) => backend.list(session, signal), caller);
}

export function wakeDesktop(backend: Backend, id: string, caller: Caller): Promise<DesktopState> {
  return withDelays(
    backend,
    'start the sandbox again',
    (signal, onDelay) => backend.wake(id, signal, onDelay),
    caller,
  );
}

/** Zero where the engine enforces the disk limit itself. */
export function measureDesktop(backend: Backend, id: string, caller: Caller): Promise<number> {
  return withEngine(
    backend,
    "measure the sandbox's files",
    async ({ signal }) => (await backend.measure?.(id, signal)) ?? 0,
    caller,
  );
}

export function keepDesktop(backend: Backend, id: string, caller: Caller): Promise<void> {
  return withEngine(backend, 'mark the sandbox as kept', ({ signal }) => backend.keep(id, signal), caller);
}

export function stopDesktop(backend: Backend, id: string, caller: Caller): Promise<void> {
  return withEngine(backend, 'stop the sandbox', ({ signal }) => backend.stop(id, signal), caller);
}

export function removeDesktop(backend: Backend, id: string, caller: Caller): Promise<void> {
  return withEngine(backend, 'remove the sandbox', ({ signal }) => backend.remove(id, signal), caller);
}
