import './transcript.css';
import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { NoTaskPanel } from '../no-task/NoTaskPanel';
import { useLog } from '../state/log';
import { useTurnList } from '../ui/useTurnList';
import { Composer } from './Composer';
import { Tail } from './Tail';
import { TurnEntry } from './TurnEntry';

const TYPICAL_TURN_HEIGHT = 110;

export function Transcript({ session }: { session: SessionListing }): ReactNode {
  const turns = useLog((log) => log.conversation.turns.length);
  const { scroller, list, selected } = useTurnList(turns + 1, TYPICAL_TURN_HEIGHT);
  const current = selected ?? (session.hasDesktop ? null : turns);
  return (
    <section className="transcript" aria-label="Transcript">
      {/* With turns, their buttons let the keyboard scroll it. */}
      <div ref={scroller} className="transcript-scroller" tabIndex={turns === 0 ? 0 : undefined}>
        <div className="virtual-list" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => (
            <div key={index} ref={list.measureElement} data-index={index} style={{ top: start }}>
              {index < turns ? (
                <TurnEntry session={session.id} number={index + 1} selected={index + 1 === current} />
              ) : (
                <Tail session={session} />
              )}
            </div>
          ))}
        </div>
      </div>
      {!session.readOnly &&
        (session.awaitsTask ? <NoTaskPanel session={session} /> : <Composer session={session} />)}
    </section>
  );
}
