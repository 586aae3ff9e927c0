import './fork.css';
import { type ReactNode, useState } from 'react';
import type { SessionListing } from '#shared/app/contract';
import type { EventOf } from '#shared/log/events';
import { reachesOut } from '#shared/network/reach';
import { departs, describeRebuilt } from '#shared/replay/rebuild';
import { isExport } from '../host';
import { SideBySide } from '../replay/SideBySide';
import { StatusBar } from '../replay/StatusBar';
import { report, service } from '../state/link';
import { useConversation, useLog } from '../state/log';
import { CloseButton, Dialog } from '../ui/Dialog';
import { ProblemList } from '../ui/forms/fields';
import { openFork } from './open';

type Rebuilt = EventOf<'rebuilt'>;

/** How a fork's desktop is coming on, and whether it differs from the recording. One that matched has no bar. */
export function ForkBar({ session }: { session: SessionListing }): ReactNode {
  const { events } = useConversation();
  const { fork, isRebuildDue, state } = session;
  if (!fork) return null;
  // An earlier run's result says nothing of this one's desktop.
  const last = events.findLast(
    ({ type }) => type === 'rebuilt' || type === 'forked' || (isRebuildDue && type === 'run_started'),
  );
  const rebuilt = last?.type === 'rebuilt' ? last : undefined;
  if (isRebuildDue && state !== 'running') return <Unfinished session={session} turn={fork.turn} />;
  if (!rebuilt) return <Rebuilding />;
  return departs(rebuilt) && <Departed key={rebuilt.at} session={session} rebuilt={rebuilt} />;
}

function Rebuilding(): ReactNode {
  const progress = useLog(({ activity }) => (activity?.kind === 'rebuilding' ? activity : undefined));
  const count = progress ? `Action ${progress.done + 1} of ${progress.total}. ` : '';
  return (
    <StatusBar
      label="Fork"
      tone="neutral"
      headline="Rebuilding the desktop."
      words={`${count}Nothing is spent.`}
    >
      <progress aria-label="Actions repeated" value={progress?.done} max={progress?.total} />
    </StatusBar>
  );
}

function Unfinished({
  session: { id, sandbox },
  turn,
}: {
  session: SessionListing;
  turn: number;
}): ReactNode {
  const words = reachesOut(sandbox)
    ? 'Rebuilding would repeat its actions on the network, so fork it again to allow that.'
    : 'Continue rebuilds a new one from the start.';
  return (
    <StatusBar
      label="Fork"
      tone="warning"
      headline="This fork has not gone on from a rebuilt desktop."
      words={words}
    >
      {reachesOut(sandbox) && !isExport && (
        <button type="button" className="button small" onClick={() => openFork({ session: id, turn })}>
          Fork again…
        </button>
      )}
    </StatusBar>
  );
}

function Departed({ session, rebuilt }: { session: SessionListing; rebuilt: Rebuilt }): ReactNode {
  const isWaiting = session.isRebuildDue === true && !isExport;
  const [isOpen, setOpen] = useState(isWaiting);
  const decide = (order: 'resume' | 'stop'): void => {
    setOpen(false);
    report(service.call(order, { session: session.id }));
  };
  const words = isWaiting
    ? 'Nothing has been spent. Resume to go on, or take over to mend it.'
    : 'The model was told.';
  return (
    <StatusBar
      label="Fork"
      tone="warning"
      headline="The rebuilt desktop differs from the recording."
      words={words}
    >
      <button type="button" className="button small" onClick={() => setOpen(true)}>
        Show how
      </button>
      {isOpen && (
        <Dialog
          title="The rebuilt desktop differs from the recording"
          className={rebuilt.difference ? 'comparison fork-departure' : ''}
          onClose={() => setOpen(false)}
        >
          <p>
            {describeRebuilt(rebuilt)}{' '}
            {isWaiting && 'Nothing has been spent. If you go on, the model is told.'}
          </p>
          <ProblemList label="What went otherwise" problems={rebuilt.problems} />
          {rebuilt.difference && (
            <SideBySide session={session.id} difference={rebuilt.difference} variant="full" />
          )}
          <div className="dialog-actions">
            <CloseButton>Close</CloseButton>
            {isWaiting && !session.takenOver && (
              <>
                <button type="button" className="button" onClick={() => decide('stop')}>
                  Stop
                </button>
                <button type="button" className="button primary" onClick={() => decide('resume')}>
                  Go on
                </button>
              </>
            )}
          </div>
        </Dialog>
      )}
    </StatusBar>
  );
}
