import './stage.css';
import { lazy, type ReactNode, Suspense } from 'react';
import type { SessionListing } from '#shared/contract';
import { isLive } from '../state/commands';
import { useLog } from '../state/log';
import { useSelection } from '../state/selection';
import { Approval } from './Approval';
import { LatestScreen } from './LatestScreen';
import { Preparing } from './Preparing';
import { TurnView } from './TurnView';

// noVNC is a third of the app's code, and a recording has no use for it.
const LiveDesktop = lazy(async () => ({ default: (await import('./LiveDesktop')).LiveDesktop }));

export function Stage({ session }: { session: SessionListing }): ReactNode {
  const asks = useLog((log) => log.conversation.rules.approve);
  const attended = session.takenOver || (asks && session.state === 'running');
  return (
    <section className={attended ? 'stage attended' : 'stage'} aria-label="Desktop">
      <Suspense>
        <Scene session={session} />
      </Suspense>
      <Approval session={session} />
    </section>
  );
}

function Scene({ session }: { session: SessionListing }): ReactNode {
  const selected = useSelection((selection) => selection.turn);
  const turns = useLog((log) => log.conversation.turns.length);
  const preparing = useLog(
    ({ activity }) =>
      activity?.kind === 'building' || activity?.kind === 'checking' || activity?.kind === 'starting',
  );

  if (selected !== null) return <TurnView session={session} number={selected} />;
  if (session.hasDesktop) return <LiveDesktop session={session} />;
  if (session.awaiting) return <LatestScreen session={session} />;
  if (preparing || (turns === 0 && isLive(session))) return <Preparing />;
  if (turns === 0) return <p className="empty">This session has no desktop and no screenshots.</p>;
  return <TurnView session={session} number={turns} />;
}
