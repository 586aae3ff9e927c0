import type { ReactNode } from 'react';
import { create } from 'zustand';
import type { Turn } from '#shared/log/transcript';
import { type Departure, departuresIn, describeDifference, excusesIn } from '#shared/replay/departures';
import { describeCall } from '#shared/tools/calls';
import { selectTurn } from '../state/selection';
import { CloseButton, Dialog } from '../ui/Dialog';
import { ExcusedAreas, SideBySide } from './SideBySide';

/** The departure that is open, if one is, at full size. */
export function DepartureDialog({
  session,
  departures,
}: {
  session: string;
  departures: Departure[];
}): ReactNode {
  const { open } = useOpenDeparture();
  const index = departures.findIndex(({ turn, call }) => turn === open?.turn && call.id === open.call.id);
  const [previous, departure, next] = [departures[index - 1], departures[index], departures[index + 1]];
  if (!departure) return null;

  function onKeyDown({ key }: KeyboardEvent): void {
    const to = { ArrowLeft: previous, ArrowRight: next }[key];
    if (to) openDeparture(to);
  }

  return (
    <Dialog
      title={`Difference ${index + 1} of ${departures.length}, in turn ${departure.turn}`}
      className="comparison"
      onClose={closeDeparture}
      onKeyDown={onKeyDown}
    >
      <p className="hint">
        After <code>{describeCall(departure.call)}</code>, the screen differs in{' '}
        {describeDifference(departure)}.
      </p>
      <SideBySide session={session} difference={departure} variant="full" />
      <div className="dialog-actions">
        <Stepper previous={previous} next={next} onStep={openDeparture} />
        <CloseButton>Close</CloseButton>
      </div>
    </Dialog>
  );
}

interface NotesProps {
  session: string;
  turn: Turn;
}

/** Where a turn of a replay left the recording, and what was excused, for the transcript. */
export function DepartureNotes(props: NotesProps): ReactNode {
  return (
    <>
      <Departed {...props} />
      <Excused {...props} />
    </>
  );
}

function Excused({ session, turn }: NotesProps): ReactNode {
  return excusesIn(turn).map((excuse) => (
    <div key={excuse.call.id} className="departure tone-neutral">
      <p>
        <strong title={`After ${describeCall(excuse.call)}`}>≈ Ignored, as it moves by itself</strong>
      </p>
      <span className="hint">{describeDifference(excuse)}</span>
      <ExcusedAreas session={session} excuse={excuse} />
    </div>
  ));
}

function Departed({ session, turn }: NotesProps): ReactNode {
  return departuresIn(turn).map((departure) => (
    <div key={departure.call.id} className="departure tone-warning">
      <p>
        <strong title={`After ${describeCall(departure.call)}`}>≠ The screen differs</strong>
        <button
          type="button"
          className="link"
          aria-label={`Compare the screens of turn ${turn.number}`}
          onClick={() => openDeparture(departure)}
        >
          Compare
        </button>
      </p>
      <SideBySide session={session} difference={departure} variant="thumbnail" />
    </div>
  ));
}

interface StepperProps {
  previous: Departure | undefined;
  next: Departure | undefined;
  onStep(to: Departure): void;
}

/** At either end a button is only marked as disabled, so that it keeps the keyboard's focus. */
export function Stepper({ previous, next, onStep }: StepperProps): ReactNode {
  const step = (word: string, to: Departure | undefined): ReactNode => (
    <button
      type="button"
      className="button small"
      aria-label={`${word} difference`}
      aria-disabled={!to}
      onClick={() => to && onStep(to)}
    >
      {word}
    </button>
  );
  return (
    <div className="departure-stepper">
      {step('Previous', previous)}
      {step('Next', next)}
    </div>
  );
}

/** The departure that is open side by side. */
const useOpenDeparture = create<{ open?: Pick<Departure, 'turn' | 'call'> }>(() => ({}));

export function openDeparture({ turn, call }: Departure): void {
  selectTurn(turn);
  useOpenDeparture.setState({ open: { turn, call } });
}

function closeDeparture(): void {
  useOpenDeparture.setState({ open: undefined });
}
