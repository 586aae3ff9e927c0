import { type ReactNode, Suspense } from 'react';
import type { SessionListing } from '#shared/contract';
import { LatestScreenshot } from '../stage/LatestScreenshot';
import { NoTurns } from '../stage/NoTurns';
import { Preparing, useIsPreparing } from '../stage/Preparing';
import { TurnScreen } from '../stage/TurnScreen';
import type { Playback } from './usePlayback';

interface ScreenProps {
  session: SessionListing;
  playback: Playback;
  desktop: ReactNode;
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

function Scene({ session, playback: { turn, isFollowing }, desktop }: ScreenProps): ReactNode {
  const isPreparing = useIsPreparing(session);
  if (isFollowing && desktop) return desktop;
  if (isFollowing && session.awaiting) return <LatestScreenshot session={session} />;
  if (isFollowing && isPreparing) return <Preparing />;
  return turn > 0 ? <TurnScreen session={session} number={turn} /> : <NoTurns session={session} />;
}
