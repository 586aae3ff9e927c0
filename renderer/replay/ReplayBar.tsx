import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { plural } from '#shared/format';
import type { ReplaySource } from '#shared/log/events';
import { type Departure, describeTally, type Excuse, type Tally, tallyOf } from '#shared/replay/departures';
import { isExport } from '../host';
import { useApp } from '../state/app';
import { openSession } from '../state/link';
import { useConversation } from '../state/log';
import { selectTurn, useSelection } from '../state/selection';
import { DepartureDialog, openDeparture, Stepper } from './departures';
import { StatusBar } from './StatusBar';

/** How a replay holds up against its recording. Other sessions have no bar. */
export function ReplayBar({ session }: { session: SessionListing }): ReactNode {
  return session.replay && <Bar session={session} source={session.replay} />;
}

function headlineOf(
  { compared, departures, matchedWithExcuse }: Tally,
  { state, outcome }: SessionListing,
): string {
  const [first] = departures;
  if (first) return `First differs at turn ${first.turn}.`;
  if (state === 'running') return compared > 0 ? 'No difference so far.' : 'Replaying.';
  if (outcome !== 'finished') return 'The replay ended early.';
  if (matchedWithExcuse === null || compared === 0) return 'Replayed.';
  return matchedWithExcuse > 0 ? 'No difference in what stood still.' : 'No difference.';
}

function toneOf(
  { compared, departures, matchedWithExcuse }: Tally,
  { outcome = 'finished' }: SessionListing,
): string {
  if (departures.length > 0) return 'warning';
  return compared > 0 && matchedWithExcuse === 0 && outcome === 'finished' ? 'good' : 'neutral';
}

function Bar({ session, source }: { session: SessionListing; source: ReplaySource }): ReactNode {
  const tally = tallyOf(useConversation());
  const isRunning = session.state === 'running';
  const left = source.screenshots - tally.compared;
  const uncompared = left > 0 ? `, ${left} ${isRunning ? 'to go' : 'not compared'}` : '';
  const words = (
    <>
      {tally.compared > 0 && `${describeTally(tally)}${uncompared}. `}
      <span className="hint">
        It repeats <Source id={source.session} /> at no cost.
      </span>
    </>
  );
  return (
    <StatusBar
      label="Replay"
      tone={toneOf(tally, session)}
      headline={headlineOf(tally, session)}
      words={words}
    >
      {isRunning && source.screenshots > 0 && (
        <progress aria-label="Screenshots compared" value={tally.compared} max={source.screenshots} />
      )}
      <NextExcuse excuses={tally.excuses} />
      <Departures departures={tally.departures} />
      <DepartureDialog session={session.id} departures={tally.departures} />
    </StatusBar>
  );
}

function Source({ id }: { id: string }): ReactNode {
  const isHere = useApp((app) => app.sessions.some((session) => session.id === id));
  if (isExport || !isHere) return 'a recording';
  return (
    <button type="button" className="link" onClick={() => openSession(id)}>
      the recording
    </button>
  );
}

function NextExcuse({ excuses }: { excuses: Excuse[] }): ReactNode {
  const selected = useSelection((selection) => selection.turn) ?? 0;
  const next = excuses.find(({ turn }) => turn > selected) ?? excuses[0];
  if (!next) return null;
  return (
    <button
      type="button"
      className="button small"
      title="Go to the next screenshot in which something was excused"
      onClick={() => selectTurn(next.turn)}
    >
      {excuses.length} excused
    </button>
  );
}

function Departures({ departures }: { departures: Departure[] }): ReactNode {
  const selected = useSelection((selection) => selection.turn) ?? 0;
  const here = departures.find(({ turn }) => turn === selected);
  const next = departures.find(({ turn }) => turn > selected);
  const previous = departures.findLast(({ turn }) => turn < selected);
  const nearest = here ?? next ?? previous;
  if (!nearest) return null;
  return (
    <>
      <span className="hint departure-count" aria-live="polite">
        {here
          ? `Difference ${departures.indexOf(here) + 1} of ${departures.length}`
          : plural(departures.length, 'difference')}
      </span>
      <Stepper previous={previous} next={next} onStep={({ turn }) => selectTurn(turn)} />
      <button type="button" className="button small primary" onClick={() => openDeparture(nearest)}>
        Show how
      </button>
    </>
  );
}
