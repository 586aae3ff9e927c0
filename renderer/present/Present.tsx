import { lazy, type ReactNode, useEffect } from 'react';
import type { SessionListing } from '#shared/contract';
import { holdFullScreen } from './full-screen';
import { Presentation } from './Presentation';
import { stopPresenting } from './presenting';

// Kept out of `Presentation`, so that an exported file carries no noVNC.
const WatchedDesktop = lazy(async () => ({ default: (await import('./WatchedDesktop')).WatchedDesktop }));

/** The presentation as the app shows it: on the whole screen, with the live desktop. */
export function Present({ session }: { session: SessionListing }): ReactNode {
  useEffect(() => holdFullScreen(stopPresenting), []);
  return (
    <Presentation
      session={session}
      desktop={session.hasDesktop && <WatchedDesktop session={session} />}
      onLeave={stopPresenting}
    />
  );
}
