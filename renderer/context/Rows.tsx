import './rows.css';
import { type CSSProperties, type ReactNode, useRef } from 'react';
import type { SessionListing } from '#shared/contract';
import { isLive } from '../state/commands';
import { useTurnList, walkTurns } from '../ui/useTurnList';
import { useWidth } from '../ui/useWidth';
import { Row, rowId } from './Row';
import { FOLD_SLOTS } from './strip';
import type { Plans } from './usePlans';

const ROW_HEIGHT = 38;
/** A tile and the gap after it. */
const SLOT_WIDTH = 52;
const METRICS = {
  '--row': `${ROW_HEIGHT}px`,
  '--slot': `${SLOT_WIDTH}px`,
  '--fold-slots': FOLD_SLOTS,
} as CSSProperties;

export function Rows({ session, plans }: { session: SessionListing; plans: Plans }): ReactNode {
  const { scroller, list, selected } = useTurnList(plans.shown.length, ROW_HEIGHT);
  const stripHeading = useRef<HTMLSpanElement>(null);
  const slots = Math.floor(useWidth(stripHeading) / SLOT_WIDTH);
  const current = selected ?? plans.shown.length;

  return (
    <div className="rows" style={METRICS}>
      <div className="row-columns row-headings" aria-hidden="true">
        <span>Turn</span>
        <span ref={stripHeading} className="legend">
          <span className="key sent">Sent</span>
          <span className="key elided">Elided</span>
          <span className="key unseen">Elided before it was ever seen</span>
        </span>
        <span />
        <span title="Input tokens, estimated before the request is sent">Est. tokens</span>
        <span title="Input tokens of the request as it was sent">
          {session.scripted ? 'Simulated' : 'Reported'}
        </span>
        <span title="The exact length of the request’s body">Bytes</span>
      </div>
      <div
        ref={scroller}
        className="rows-scroller"
        role="listbox"
        aria-label="Turns"
        aria-activedescendant={rowId(current)}
        tabIndex={0}
        onKeyDown={(event) => walkTurns(event, isLive(session))}
      >
        <div className="virtual-list" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => (
            <Row
              key={index}
              session={session.id}
              plans={plans}
              index={index}
              top={start}
              slots={slots}
              selected={index + 1 === current}
            />
          ))}
        </div>
      </div>
    </div>
  );
}
