import { memo, type ReactNode } from 'react';
import type { Forecast } from '#shared/forecast/forecast';
import { clearedPrefix } from '#shared/plan/weights';
import { type Landmark, landmarksOf } from './landmarks-of';

interface Glyph {
  kind: Landmark['kind'];
  name: string;
  /** An SVG path, relative to the glyph's centre. */
  shape: string;
  /** The centre of its lane under the map. */
  y: number;
}

/** Each kind has a shape and a lane of its own, so that colour is never the only clue. */
const GLYPHS: readonly Glyph[] = [
  { kind: 'cache-miss', name: 'Cache miss', shape: 'm-.5-3h1v6h-1z', y: 6 },
  { kind: 'new-keep', name: 'N changed', shape: 'm0-4 4 4-4 4-4-4z', y: 15 },
  { kind: 'error', name: 'Error', shape: 'm-3-3 6 6m0-6-6 6', y: 24 },
  // A replay never changes N, so that lane is free.
  { kind: 'departure', name: 'Screen differs', shape: 'm0-4 4 7h-8z', y: 15 },
  // A ring, so that a new N shows through it.
  {
    kind: 'recall',
    name: 'Image recalled',
    shape: 'm-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0',
    y: 15,
  },
];

interface LanesProps {
  plans: readonly Forecast[];
  width: number;
}

export const Lanes = memo(function Lanes({ plans, width }: LanesProps): ReactNode {
  const landmarks = plans.map((plan, index) => landmarksOf(plan, plans[index - 1]));
  const centreOf = (index: number): number => Math.floor(((index + 0.5) * width) / plans.length) + 0.5;
  return (
    <svg className="map-lanes" aria-hidden="true">
      {GLYPHS.map(({ kind, shape, y }) => {
        const centres = landmarks.flatMap((found, index) =>
          found.some((landmark) => landmark.kind === kind) ? centreOf(index) : [],
        );
        const path = [...new Set(centres)].map((x) => `M${x} ${y}${shape}`).join('');
        return <path key={kind} className={`map-${kind}`} d={path} />;
      })}
    </svg>
  );
});

export const Legend = memo(function Legend({ plans }: Pick<LanesProps, 'plans'>): ReactNode {
  const onMap = new Set(
    plans.flatMap((plan, index) => landmarksOf(plan, plans[index - 1])).map(({ kind }) => kind),
  );
  return (
    <ul className="map-legend" aria-label="Legend">
      <Key kind="sent" name="Sent" shape="m-4-4h8v8h-8z" />
      {plans.some((plan) => clearedPrefix(plan)?.images) && (
        <Key kind="cleared" name="≈ Cleared by the API" shape="m-4-4h8v8h-8z" />
      )}
      <Key kind="unsent" name="Elided" shape="m-4 0 4-4m-4 8 8-8m-4 8 4-4" />
      {GLYPHS.filter((glyph) => onMap.has(glyph.kind)).map(({ kind, name, shape }) => (
        <Key key={kind} kind={kind} name={name} shape={shape} />
      ))}
    </ul>
  );
});

function Key({ kind, name, shape }: Record<'kind' | 'name' | 'shape', string>): ReactNode {
  return (
    <li>
      <svg width="9" height="10" aria-hidden="true">
        <path className={`map-${kind}`} d={`M4.5 5${shape}`} />
      </svg>
      {name}
    </li>
  );
}
