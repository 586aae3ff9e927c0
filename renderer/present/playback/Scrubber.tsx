import { memo, type ReactNode } from 'react';
import type { Forecast } from '#shared/forecast/forecast';
import { type Landmark, landmarksOf } from '../../insights/map/landmarks-of';
import { sliding } from '../../ui/sliding';
import type { Playback } from './usePlayback';

function percent(turn: number, turns: number): string {
  return `${100 * placeOf(turn, turns)}%`;
}

export function Scrubber({ playback, rows }: { playback: Playback; rows: Forecast[] }): ReactNode {
  const { turn, turns, isFollowing, seek } = playback;
  const place = isFollowing ? '100%' : percent(turn, turns);
  const notes = [...markersAt(rows, turn).map(({ label }) => label), ...(isFollowing ? ['live'] : [])];
  const handlers = sliding({
    onPoint: (position) => seek(1 + Math.round(position * (turns - 1))),
    onStep: (by) => seek(turn + by),
  });

  return (
    <div
      className="sliding scrubber"
      role="slider"
      tabIndex={0}
      aria-label="Turn"
      aria-valuemin={Math.min(1, turns)}
      aria-valuemax={turns}
      aria-valuenow={turn}
      aria-valuetext={[`Turn ${turn} of ${turns}`, ...notes].join(', ')}
      {...handlers}
    >
      <span className="scrubber-track" />
      <span className="scrubber-fill" style={{ width: place }} />
      <Markers rows={rows} turns={turns} />
      <span className="scrubber-thumb" style={{ left: place }} />
    </div>
  );
}

const Markers = memo(function Markers({ rows, turns }: { rows: Forecast[]; turns: number }): ReactNode {
  return markersOf(rows, turns).map(({ kind, label, turn }) => (
    <span
      key={`${kind} ${turn}`}
      className={`marker marker-${kind}`}
      style={{ left: percent(turn, turns) }}
      title={`Turn ${turn}: ${label}`}
    />
  ));
});

/** Markers of one kind that are closer than one part in this many would only cover each other. */
const PLACES = 120;

interface Marker extends Landmark {
  turn: number;
}

/** From 0 to 1 along the scrubber. */
function placeOf(turn: number, turns: number): number {
  return turns > 1 ? (turn - 1) / (turns - 1) : 0;
}

/** Eliding breaks the cache on nearly every turn, so that is not worth a marker. */
function markersAt(rows: readonly Forecast[], turn: number): Marker[] {
  const row = rows[turn - 1];
  return (row ? landmarksOf(row, rows[turn - 2]) : [])
    .filter(({ kind }) => kind !== 'cache-miss')
    .map((landmark) => ({ ...landmark, turn }));
}

function markersOf(rows: readonly Forecast[], turns: number): Marker[] {
  const all = Array.from({ length: turns }, (_, index) => markersAt(rows, index + 1)).flat();
  return [
    ...new Map(
      all.map((marker) => [`${marker.kind} ${Math.round(PLACES * placeOf(marker.turn, turns))}`, marker]),
    ).values(),
  ];
}
