import type { CSSProperties, KeyboardEvent, PointerEvent, ReactNode } from 'react';
import { formatKeep, type Keep } from '#shared/budget';
import { FINE_LIMIT, keepAt, positionOf, stepKeep } from './scale';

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

interface SliderProps {
  labelledBy: string;
  keep: Keep;
  /** Absent where there is nothing to apply N to. */
  applied?: Keep;
  ceiling: number;
  onMove(keep: Keep): void;
  onRelease(): void;
}

/** Not a native range, whose steps are all the same size. */
export function Slider({ labelledBy, keep, applied, ceiling, onMove, onRelease }: SliderProps): ReactNode {
  const at = (value: Keep): CSSProperties => ({ left: `${100 * positionOf(value, ceiling)}%` });
  const ticks: Keep[] = [0, 1, 2, 3, 4, 5, FINE_LIMIT, ceiling, 'all'];

  function keepUnder({ clientX, currentTarget }: PointerEvent): Keep {
    const { left, width } = currentTarget.getBoundingClientRect();
    return keepAt((clientX - left) / width, ceiling);
  }

  function grab(event: PointerEvent): void {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    onMove(keepUnder(event));
  }

  function drag(event: PointerEvent): void {
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const under = keepUnder(event);
    if (under !== keep) onMove(under);
  }

  function step(event: KeyboardEvent): void {
    const by = STEPS[event.key];
    if (by === undefined) return;
    event.preventDefault();
    onMove(stepKeep(keep, by, ceiling));
  }

  return (
    <div
      className="slider"
      role="slider"
      tabIndex={0}
      aria-labelledby={labelledBy}
      aria-valuemin={0}
      aria-valuemax={ceiling + 1}
      aria-valuenow={keep === 'all' ? ceiling + 1 : Math.min(keep, ceiling)}
      aria-valuetext={formatKeep(keep)}
      onPointerDown={grab}
      onPointerMove={drag}
      onLostPointerCapture={onRelease}
      onKeyDown={step}
      onKeyUp={(event) => event.key in STEPS && onRelease()}
      onBlur={onRelease}
    >
      <span className="slider-track" />
      <span className="slider-fill" style={{ width: at(keep).left }} />
      {ticks.map((tick) => (
        <span key={tick} className="slider-tick" style={at(tick)}>
          {formatKeep(tick)}
        </span>
      ))}
      {applied !== undefined && (
        <span className="slider-applied" style={at(applied)} title={`Applied: ${formatKeep(applied)}`} />
      )}
      <span className="slider-thumb" style={at(keep)} />
    </div>
  );
}
