import '../stage/stage.css';
import './present.css';
import './caption.css';
import './sight.css';
import './transport.css';
import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/contract';
import { usePlans } from '../context/usePlans';
import { Approval } from '../stage/Approval';
import { isLive } from '../state/commands';
import { Caption } from './Caption';
import { Keys } from './Keys';
import { Screen } from './Screen';
import { Sight } from './Sight';
import { shortcutsFor } from './shortcuts';
import { TitleBar } from './TitleBar';
import { Transport } from './Transport';
import { usePlayback } from './usePlayback';
import { usePreload } from './usePreload';

interface PresentationProps {
  session: SessionListing;
  /** Shown while the session is followed. */
  desktop?: ReactNode;
  /** Absent where there is nothing to go back to. */
  onLeave?(): void;
}

function takeFocus(element: HTMLElement | null): void {
  element?.focus();
}

/** Fills the window with the session whose log is loaded. */
export function Presentation({ session, desktop, onLeave }: PresentationProps): ReactNode {
  const playback = usePlayback(session);
  const plans = usePlans(isLive(session));
  usePreload(session.id, playback.turn);
  return (
    <section ref={takeFocus} className="present" aria-label="Presentation" tabIndex={-1}>
      <TitleBar session={session} onLeave={onLeave} />
      <Screen session={session} playback={playback} desktop={desktop} />
      <div className="present-story">
        <Caption session={session} playback={playback} />
        <Approval session={session} />
      </div>
      <Sight session={session} plans={plans} />
      <div className="present-controls">
        <Transport playback={playback} rows={plans.asSent} />
        <Keys shortcuts={shortcutsFor(session, playback, onLeave)} />
      </div>
    </section>
  );
}
