import './splitter.css';
import { type KeyboardEvent, type PointerEvent, type ReactNode, useRef } from 'react';
import { PANES, type Pane, type PaneName } from './panes';
import { usePaneSize } from './usePaneSize';

const STEP = 16;

/** An arrow moves the splitter the way that it points. */
const STEPS: Record<Pane['edge'], Record<string, number>> = {
  left: { ArrowRight: STEP, ArrowLeft: -STEP },
  right: { ArrowLeft: STEP, ArrowRight: -STEP },
  bottom: { ArrowUp: STEP, ArrowDown: -STEP },
};
const JUMPS: Record<string, number> = { Home: -Infinity, End: Infinity };

/** The inner edge of a pane. It goes in the same grid as the pane. */
export function Splitter({ pane }: { pane: PaneName }): ReactNode {
  const { label, edge, min } = PANES[pane];
  const handle = useRef<HTMLHRElement>(null);
  const { size, max, resize } = usePaneSize(pane, handle);

  function grab({ button, currentTarget, pointerId }: PointerEvent): void {
    if (button === 0) currentTarget.setPointerCapture(pointerId);
  }

  function drag({ currentTarget, pointerId, clientX, clientY }: PointerEvent): void {
    if (!currentTarget.hasPointerCapture(pointerId) || !currentTarget.parentElement) return;
    const grid = currentTarget.parentElement.getBoundingClientRect();
    resize({ left: clientX - grid.left, right: grid.right - clientX, bottom: grid.bottom - clientY }[edge]);
  }

  function step(event: KeyboardEvent): void {
    const by = STEPS[edge][event.key] ?? JUMPS[event.key];
    if (by === undefined && event.key !== 'Enter') return;
    event.preventDefault();
    resize(by === undefined ? undefined : size + by);
  }

  return (
    <hr
      ref={handle}
      className={`splitter from-${edge}`}
      style={{ gridArea: pane }}
      tabIndex={0}
      title="Drag to resize. Double-click to reset."
      aria-label={label}
      aria-orientation={edge === 'bottom' ? 'horizontal' : 'vertical'}
      aria-valuemin={min}
      aria-valuemax={max}
      aria-valuenow={size}
      aria-valuetext={`${size} pixels`}
      onPointerDown={grab}
      onPointerMove={drag}
      onDoubleClick={() => resize(undefined)}
      onKeyDown={step}
    />
  );
}
