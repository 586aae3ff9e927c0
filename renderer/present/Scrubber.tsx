import { type KeyboardEvent, memo, type PointerEvent, type ReactNode } from 'react';
import type { Forecast } from '#shared/forecast';
import { pinsAt, pinsOf, placeOf } from './pins';
import type { Playback } from './usePlayback';

const STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  PageDown: -10,
  PageUp: 10,
  Home: -Infinity,
  End: Infinity,
};

function percent(turn: number, turns: number): string {
  return `${100 * placeOf(turn, turns)}%`;
}

export function Scrubber({ playback, rows }: { playback: Playback; rows: Forecast[] }): ReactNode {
  const { turn, turns, isFollowing, seek } = playback;
  const place = isFollowing ? '100%' : percent(turn, turns);
  const notes = [...pinsAt(rows, turn).map(({ label }) => label), ...(isFollowing ? ['live'] : [])];

  function drag({ clientX, currentTarget, pointerId }: PointerEvent): void {
    if (!currentTarget.hasPointerCapture(pointerId)) return;
    const { left, width } = currentTarget.getBoundingClientRect();
    seek(1 + Math.round(((clientX - left) / width) * (turns - 1)));
  }

  function grab(event: PointerEvent): void {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    drag(event);
  }

  function step(event: KeyboardEvent): void {
    const by = STEPS[event.key];
    if (by === undefined) return;
    event.preventDefault();
    seek(turn + by);
  }

  return (
    <div
      className="scrubber"
      role="slider"
      tabIndex={0}
      aria-label="Turn"
      aria-valuemin={Math.min(1, turns)}
      aria-valuemax={turns}
      aria-valuenow={turn}
      aria-valuetext={[`Turn ${turn} of ${turns}`, ...notes].join(', ')}
      onPointerDown={grab}
      onPointerMove={drag}
      onKeyDown={step}
    >
      <span className="scrubber-track" />
      <span className="scrubber-fill" style={{ width: place }} />
      <Pins rows={rows} turns={turns} />
      <span className="scrubber-thumb" style={{ left: place }} />
    </div>
  );
}

const Pins = memo(function Pins({ rows, turns }: { rows: Forecast[]; turns: number }): ReactNode {
  return pinsOf(rows, turns).map(({ kind, label, turn }) => (
    <span
      key={`${kind} ${turn}`}
      className={`pin pin-${kind}`}
      style={{ left: percent(turn, turns) }}
      title={`Turn ${turn}: ${label}`}
    />
  ));
});
