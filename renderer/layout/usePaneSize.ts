import { type RefObject, useLayoutEffect, useState } from 'react';
import { remember, remembered } from '../state/preferences';
import { type Measurement, measure, PANES, type PaneName, trackFor } from './panes';

interface PaneSize extends Measurement {
  /** Undefined goes back to the layout's own size. */
  resize(size: number | undefined): void;
}

/** Sizes a track of the grid around `handle`. It writes to the grid's style, so a drag draws no pane again. */
export function usePaneSize(name: PaneName, handle: RefObject<HTMLElement | null>): PaneSize {
  const pane = PANES[name];
  const [chosen, setChosen] = useState(() => Number(remembered(`${name}-size`)) || undefined);
  const [extent, setExtent] = useState<Measurement>({ size: pane.min, max: pane.min });

  useLayoutEffect(() => {
    const grid = handle.current?.parentElement;
    if (!grid) return undefined;
    grid.style.setProperty(`--${name}-size`, chosen ? trackFor(pane, chosen) : null);
    const update = (): void => setExtent(measure(pane, grid));
    const observer = new ResizeObserver(update);
    observer.observe(grid);
    update();
    return () => observer.disconnect();
  }, [name, pane, chosen, handle]);

  function resize(wanted: number | undefined): void {
    const size = wanted === undefined ? wanted : Math.round(Math.max(pane.min, Math.min(extent.max, wanted)));
    remember(`${name}-size`, String(size ?? ''));
    setChosen(size);
  }

  return { ...extent, resize };
}
