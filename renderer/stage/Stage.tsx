import './stage.css';
import { lazy, type ReactNode, Suspense } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { isExport } from '../host';
import { useLog } from '../state/log';
import { useSelection } from '../state/selection';
import { Approval } from './Approval';
import { LatestScreenshot, NoTurns, Preparing, useIsPreparing } from './stand-ins';
import { TurnView } from './TurnView';

// noVNC is a third of the app's code, and a recording has no use for it.
const LiveDesktop = isExport
  ? undefined
  : lazy(async () => ({ default: (await import('./LiveDesktop')).LiveDesktop }));

export function Stage({ session }: { session: SessionListing }): ReactNode {
  const asks = useLog((log) => log.conversation.run.rules.approve);
  // Calls by hand need the room for their rows.
  const hasCalls = session.awaitsTask && session.turns > 0;
  const attended = (session.takenOver && !hasCalls) || (asks && session.state === 'running');
  return (
    <section className={attended ? 'stage attended' : 'stage'} aria-label="Desktop">
      <Suspense fallback={<StandIn session={session} caption="Connecting to the desktop…" />}>
        <Scene session={session} />
      </Suspense>
      <Approval session={session} />
    </section>
  );
}

function Scene({ session }: { session: SessionListing }): ReactNode {
  const selected = useSelection((selection) => selection.turn);
  const turns = useLog((log) => log.conversation.turns.length);
  const isPreparing = useIsPreparing(session);

  if (selected !== null) return <TurnView session={session} number={selected} />;
  if (session.hasDesktop && LiveDesktop) return <LiveDesktop session={session} />;
  if (session.awaiting)
    return <StandIn session={session} caption="The latest screenshot · another process has the desktop" />;
  if (isPreparing) return <Preparing />;
  if (turns === 0) return <NoTurns session={session} />;
  return <TurnView session={session} number={turns} />;
}

function StandIn({ session, caption }: { session: SessionListing; caption: string }): ReactNode {
  return (
    <>
      <div className="stage-screen">
        <LatestScreenshot session={session} />
      </div>
      <div className="stage-caption">{caption}</div>
    </>
  );
}
