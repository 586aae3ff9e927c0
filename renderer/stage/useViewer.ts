import RFB from '@novnc/novnc';
import { type RefObject, useLayoutEffect, useState } from 'react';
import { openViewer } from '../host';

const RECONNECT_MS = 1500;

/** Shows the desktop in `screen`, connecting again whenever the stream drops. Says whether it is up. */
export function useViewer(
  screen: RefObject<HTMLElement | null>,
  session: string,
  interactive: boolean,
): boolean {
  const [connected, setConnected] = useState(false);

  // Control changes hands over a new connection, since the server releases whatever the old one held down.
  // Before the paint, or one frame would invite typing into the old one.
  useLayoutEffect(() => {
    const watching = new AbortController();
    const { signal } = watching;

    function connect(): void {
      if (signal.aborted || !screen.current) return;
      const viewer = new RFB(screen.current, openViewer(session));
      Object.assign(viewer, {
        viewOnly: !interactive,
        focusOnClick: interactive,
        scaleViewport: true,
        background: 'none',
      });
      const hangUp = (): void => viewer.disconnect();
      const retry = (): void => {
        signal.removeEventListener('abort', hangUp);
        setConnected(false);
        setTimeout(connect, RECONNECT_MS);
      };
      signal.addEventListener('abort', hangUp);
      viewer.addEventListener('connect', () => setConnected(true), { signal });
      viewer.addEventListener('disconnect', retry, { signal });
    }

    connect();
    return () => {
      watching.abort();
      setConnected(false);
    };
  }, [screen, session, interactive]);

  return connected;
}
