import type { CSSProperties, ReactNode } from 'react';
import { formatKeep, type Keep } from '#shared/log/options';
import { sliding } from '../../ui/sliding';
import { FINE_LIMIT, keepAt, positionOf, stepKeep } from './scale';

interface SliderProps {
  labelledBy: string;
  keep: Keep;
  /** M, where it is below N. */
  least?: number;
  /** Absent where there is nothing to apply N to. */
  applied?: Keep;
  ceiling: number;
  onMove(keep: Keep): void;
  onRelease(): void;
}

/** Not a native range, whose steps are all the same size. */
export function Slider({
  labelledBy,
  keep,
  least,
  applied,
  ceiling,
  onMove,
  onRelease,
}: SliderProps): ReactNode {
  const at = (value: Keep): CSSProperties => ({ left: `${100 * positionOf(value, ceiling)}%` });
  const ticks: Keep[] = [0, 1, 2, 3, 4, 5, FINE_LIMIT, ceiling, 'all'];

  function point(position: number, isDrag: boolean): void {
    const under = keepAt(position, ceiling);
    if (!isDrag || under !== keep) onMove(under);
  }

  return (
    <div
      className="sliding slider"
      data-tour="slider"
      role="slider"
      tabIndex={0}
      aria-labelledby={labelledBy}
      aria-valuemin={0}
      aria-valuemax={ceiling + 1}
      aria-valuenow={keep === 'all' ? ceiling + 1 : Math.min(keep, ceiling)}
      aria-valuetext={formatKeep(keep)}
      {...sliding({ onPoint: point, onStep: (by) => onMove(stepKeep(keep, by, ceiling)), onRelease })}
    >
      <span className="slider-track" />
      {least !== undefined && <span className="slider-fill range" style={{ width: at(keep).left }} />}
      <span className="slider-fill" style={{ width: at(least ?? keep).left }} />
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
