export interface Pane {
  label: string;
  /** The edge of its grid that it lies against. */
  edge: 'left' | 'right' | 'bottom';
  /** In pixels, as is `leaves`. */
  min: number;
  /** What the rest of the grid keeps, so that the slider and the rows stay in sight. */
  leaves: number;
}

/** Each is named for its grid area, whose track is `var(--<name>-size)` once the user has chosen one. */
export const PANES = {
  sidebar: { label: 'Width of the sessions', edge: 'left', min: 180, leaves: 900 },
  transcript: { label: 'Width of the transcript', edge: 'right', min: 260, leaves: 440 },
  context: { label: 'Height of the context panel', edge: 'bottom', min: 230, leaves: 290 },
  insights: { label: 'Width of the tabs', edge: 'right', min: 330, leaves: 570 },
} as const satisfies Record<string, Pane>;

export type PaneName = keyof typeof PANES;

/** The browser does the clamping, so a size that was chosen in a large window survives a small one. */
export function trackFor({ min, leaves }: Pane, size: number): string {
  return `clamp(${min}px, ${size}px, 100% - ${leaves}px)`;
}

export interface Measurement {
  size: number;
  max: number;
}

export function measure({ edge, min, leaves }: Pane, grid: HTMLElement): Measurement {
  const { gridTemplateRows, gridTemplateColumns } = getComputedStyle(grid);
  const [tracks, room] =
    edge === 'bottom' ? [gridTemplateRows, grid.clientHeight] : [gridTemplateColumns, grid.clientWidth];
  const size = Math.round(Number.parseFloat(tracks.split(' ').at(edge === 'left' ? 0 : -1) ?? ''));
  return { size, max: Math.max(min, size, room - leaves) };
}
