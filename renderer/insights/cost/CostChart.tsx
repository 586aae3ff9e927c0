import './cost.css';
import { type CSSProperties, type MouseEvent, type ReactNode, useMemo, useState } from 'react';
import { type CostPoint, type Curve, costAt, type RangeCurve } from '#shared/forecast/cost-curve';
import { formatSum } from '#shared/format';
import { formatKeep, type Keep, rankOf } from '#shared/log/options';
import { FINE_LIMIT, keepAt, positionOf } from '../../context/budget/scale';
import type { Hump } from './hump';

interface CostChartProps {
  curve: Curve;
  range: RangeCurve | undefined;
  current: CostPoint | undefined;
  /** Explained above the plot, with a line to its top. */
  hump?: Hump;
  /** Whether the slider has M below N. */
  isOnRange: boolean;
  note: string;
  /** The slider's, so that the two share a scale. */
  ceiling: number;
  onChoose(keep: Keep, least?: number): void;
}

/** A point of either curve. */
interface Reading extends CostPoint {
  least?: number;
}

/** A place on the chart, in percent from its top left. */
interface Spot {
  x: number;
  y: number;
}

function spotOf({ keep, cost }: CostPoint, ceiling: number, dearest: number): Spot {
  return { x: 100 * positionOf(keep, ceiling), y: 100 * (1 - Math.min(1, cost / (dearest || 1))) };
}

function trace(curves: Curve[], ceiling: number): { lines: string[]; dearest: number } {
  const dearest = curves.flat().reduce((most, { cost }) => Math.max(most, cost), 0);
  const line = (curve: Curve): string =>
    curve
      .map((point) => spotOf(point, ceiling, dearest))
      .map(({ x, y }) => `${x.toFixed(2)},${y.toFixed(2)}`)
      .join(' ');
  return { lines: curves.map(line), dearest };
}

/** Falls back on the next larger N while the curve is still coarse. */
function pointAt(curve: Curve, keep: Keep): CostPoint | undefined {
  const cost = costAt(curve, keep);
  return cost === undefined ? curve.find((point) => rankOf(point.keep) > rankOf(keep)) : { keep, cost };
}

/** A round number near the middle of the scale's logarithmic part, where the curve tends to peak. */
function roundMidway(ceiling: number): number {
  const middle = Math.sqrt(FINE_LIMIT * ceiling);
  return Number(middle.toPrecision(middle < 20 ? 2 : 1));
}

function describe({ keep, cost, least }: Reading): string {
  return `${least ? `${least} to` : 'N ='} ${formatKeep(keep)}: ${formatSum(cost)}`;
}

export function CostChart({
  curve,
  range,
  current,
  hump,
  isOnRange,
  note,
  ceiling,
  onChoose,
}: CostChartProps): ReactNode {
  const [hovered, setHovered] = useState<Reading>();
  const {
    lines: [line, rangeLine],
    dearest,
  } = useMemo(() => {
    // Up to M, the two are one.
    const above = range?.curve.filter(({ keep }) => rankOf(keep) >= range.least);
    return trace([curve, above ?? []], ceiling);
  }, [curve, range, ceiling]);
  const read = hovered ?? (current && { ...current, least: isOnRange ? range?.least : undefined });
  const level = spotOf({ keep: 'all', cost: costAt(curve, 'all') ?? 0 }, ceiling, dearest).y;
  const ticks: Keep[] = [0, 1, 2, 3, 4, 5, FINE_LIMIT, roundMidway(ceiling), 'all'];

  function at(point: CostPoint): CSSProperties {
    const { x, y } = spotOf(point, ceiling, dearest);
    return { left: `${x}%`, top: `${y}%` };
  }

  /** On the nearer curve. Below the axis, among the numbers, it is on the one that the slider is on. */
  function readingUnder({ clientX, clientY, currentTarget }: MouseEvent): Reading | undefined {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    const keep = keepAt((clientX - left) / width, ceiling);
    const exact = pointAt(curve, keep);
    const batched = range && keep !== 'all' && keep > range.least ? pointAt(range.curve, keep) : undefined;
    if (!exact || !batched || batched.keep === 'all') return exact;
    const y = (100 * (clientY - top)) / height;
    const gap = (point: CostPoint): number => Math.abs(spotOf(point, ceiling, dearest).y - y);
    return (y > 100 ? isOnRange : gap(batched) < gap(exact)) ? { ...batched, least: range?.least } : exact;
  }

  function choose(event: MouseEvent): void {
    const reading = readingUnder(event);
    onChoose(reading?.keep ?? 'all', reading?.least);
  }

  return (
    <figure className="cost-chart">
      <figcaption>
        <strong>{read && describe(read)}</strong>
        <span className="hint truncated">{hovered ? 'Click to set N' : note}</span>
      </figcaption>
      {hump && <p className="cost-hump">{hump.sentence}</p>}
      <div className="cost-axis">
        <span>{formatSum(dearest)}</span>
        <span>$0</span>
      </div>
      {/* biome-ignore lint/a11y/useKeyWithClickEvents: the slider sets N from the keyboard */}
      <div
        className="cost-plot"
        role="img"
        aria-label={`The session's cost for every N${range ? ', eliding one at a time and in batches' : ''}`}
        onPointerMove={(event) => setHovered(readingUnder(event))}
        onPointerLeave={() => setHovered(undefined)}
        onClick={choose}
      >
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
          <polygon className="cost-area" points={`0,100 ${line} 100,100`} />
          <line className="cost-level" x2="100" y1={level} y2={level} />
          <polyline className="cost-line range" points={rangeLine} />
          <polyline className="cost-line" points={line} />
        </svg>
        {hump && <span className="cost-leader" style={{ left: at(hump).left, height: at(hump).top }} />}
        {ticks.map((keep) => (
          <span key={keep} className="cost-tick" style={{ left: at({ keep, cost: 0 }).left }}>
            {formatKeep(keep)}
          </span>
        ))}
        {hovered && <span className="cost-point hovered" style={at(hovered)} />}
        {current && <span className={isOnRange ? 'cost-point range' : 'cost-point'} style={at(current)} />}
      </div>
      <p className="cost-keys">
        {range && <span>Elide one at a time</span>}
        {range && <span className="range">In batches: {range.least} to N</span>}
        <span className="all">All</span>
      </p>
    </figure>
  );
}
