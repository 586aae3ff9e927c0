import RFB from '@novnc/novnc';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { Size } from '#shared/geometry';
import { openViewer } from '../host';
import { shapeOf } from '../ui/Screenshot';

const RECONNECT_MS = 1500;

/** Shows the desktop in `target`, connecting again whenever the stream drops, until `signal` aborts. */
function watchDesktop(
  target: HTMLElement,
  session: string,
  onConnected: (connected: boolean) => void,
  signal: AbortSignal,
): void {
  if (signal.aborted) return;
  const viewer = new RFB(target, openViewer(session));
  Object.assign(viewer, { viewOnly: true, scaleViewport: true, focusOnClick: false, background: 'none' });

  const hangUp = (): void => viewer.disconnect();
  const retry = (): void => {
    signal.removeEventListener('abort', hangUp);
    onConnected(false);
    setTimeout(watchDesktop, RECONNECT_MS, target, session, onConnected, signal);
  };
  signal.addEventListener('abort', hangUp);
  viewer.addEventListener('connect', () => onConnected(true), { signal });
  viewer.addEventListener('disconnect', retry, { signal });
}

export function LiveDesktop({ session, size }: { session: string; size: Size }): ReactNode {
  const screen = useRef<HTMLDivElement>(null);
  const [connected, setConnected] = useState(false);

  useEffect(() => {
    const watching = new AbortController();
    if (screen.current) watchDesktop(screen.current, session, setConnected, watching.signal);
    return () => watching.abort();
  }, [session]);

  return (
    <>
      <div className="stage-screen">
        <div
          ref={screen}
          className="screenshot"
          style={shapeOf(size)}
          role="img"
          aria-label="The live desktop"
        />
      </div>
      <div className="stage-caption">
        <span className={connected ? 'dot tone-good' : 'dot tone-neutral pulsing'} />
        {connected ? 'Live · view only' : 'Connecting to the desktop…'}
      </div>
    </>
  );
}
