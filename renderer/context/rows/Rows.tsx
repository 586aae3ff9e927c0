import './rows.css';
import { type CSSProperties, type KeyboardEvent, memo, type ReactNode, useRef } from 'react';
import type { SessionListing } from '#shared/app/contract';
import type { Savings } from '#shared/forecast/savings';
import { isLive } from '../../state/commands';
import { useWidth } from '../../ui/hooks';
import { Empty } from '../../ui/PaneState';
import { useTurnList, walkTurns } from '../../ui/useTurnList';
import { useDetails } from '../details';
import type { Plans } from '../usePlans';
import { Headings } from './Headings';
import { Row, rowId } from './Row';
import { FOLD_SLOTS, slotWidthIn } from './strip';
import { useTileActions } from './useTileActions';

const ROW_HEIGHT = 38;
const DETAILS_HEIGHT = 20;

interface RowsProps {
  session: SessionListing;
  plans: Plans;
  savings?: Savings;
}

export const Rows = memo(function Rows({ session, plans, savings }: RowsProps): ReactNode {
  const hasDetails = useDetails();
  const stripHeading = useRef<HTMLDivElement>(null);
  const room = useWidth(stripHeading);
  const metrics = {
    '--row': `${ROW_HEIGHT}px`,
    '--details': `${hasDetails ? DETAILS_HEIGHT : 0}px`,
    '--slot': `${slotWidthIn(room)}px`,
    '--fold-slots': FOLD_SLOTS,
    '--cost': session.scripted ? '86px' : '72px',
  } as CSSProperties;
  return (
    <div className={savings ? 'rows compared' : 'rows'} style={metrics}>
      <Headings session={session} plans={plans} savings={savings} stripRef={stripHeading} />
      {plans.shown.length === 0 && (
        <Empty title="No turns yet">Each request gets a row, with the images that it sends.</Empty>
      )}
      {/* The list measures its rows once, so another height needs another list. */}
      <List
        key={String(hasDetails)}
        session={session}
        plans={plans}
        savings={savings}
        room={room}
        hasDetails={hasDetails}
      />
    </div>
  );
});

function List({
  session,
  plans,
  savings,
  room,
  hasDetails,
}: RowsProps & { room: number; hasDetails: boolean }): ReactNode {
  const { scroller, list, selected } = useTurnList(
    plans.shown.length,
    ROW_HEIGHT + (hasDetails ? DETAILS_HEIGHT : 0),
  );
  const current = selected ?? plans.shown.length;
  const { cursor, listeners, onClick, overlays } = useTileActions(session, plans, plans.shown[current - 1]);

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    listeners.onKeyDown(event);
    walkTurns(event, isLive(session));
  }

  return (
    <>
      <div
        ref={scroller}
        hidden={plans.shown.length === 0}
        className="rows-scroller"
        role="listbox"
        aria-label="Turns"
        data-tour="rows"
        aria-activedescendant={rowId(current)}
        tabIndex={0}
        {...listeners}
        onKeyDown={onKeyDown}
      >
        <div className="virtual-list" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => (
            <Row
              key={index}
              session={session}
              plans={plans}
              index={index}
              top={start}
              room={room}
              selected={index + 1 === current}
              hasDetails={hasDetails}
              saving={savings?.turns[index]}
              cursor={index + 1 === current ? cursor : undefined}
              onClick={onClick}
            />
          ))}
        </div>
      </div>
      {overlays}
    </>
  );
}
