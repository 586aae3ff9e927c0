import { lazy, type ReactNode, Suspense } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { isExport } from '../host';
import { LatestScreenshot, NoTurns, Preparing, useIsPreparing } from '../stage/stand-ins';
import { TurnScreen } from '../stage/TurnScreen';
import type { Playback } from './playback/usePlayback';

// Loaded on demand, and left out of an exported file, for the sake of noVNC's size.
const WatchedDesktop = isExport
  ? undefined
  : lazy(async () => ({ default: (await import('./WatchedDesktop')).WatchedDesktop }));

interface ScreenProps {
  session: SessionListing;
  playback: Playback;
}

export function Screen(props: ScreenProps): ReactNode {
  return (
    <section className="stage-screen" aria-label="Desktop">
      <Suspense fallback={<LatestScreenshot session={props.session} />}>
        <Scene {...props} />
      </Suspense>
    </section>
  );
}

function Scene({ session, playback: { turn, isFollowing } }: ScreenProps): ReactNode {
  const isPreparing = useIsPreparing(session);
  if (isFollowing && session.hasDesktop && WatchedDesktop) return <WatchedDesktop session={session} />;
  if (isFollowing && session.awaiting) return <LatestScreenshot session={session} />;
  if (isFollowing && isPreparing) return <Preparing />;
  return turn > 0 ? <TurnScreen session={session} number={turn} /> : <NoTurns session={session} />;
}
