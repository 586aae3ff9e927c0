import type { ReactNode } from 'react';

/** Strokes on a grid of 16. */
const PATHS = {
  present: 'M2 3h12v8H2zM5.5 14h5M8 11v3',
  export: 'M8 10V2M5 5l3-3 3 3M3 9v5h10V9',
  empty: 'M2 4.5h9v8H2zM5 2h9v8',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.4 10.4 14 14',
  pin: 'M5 2h6M6 2v4.5L4 10h8l-2-3.5V2M8 10v4.5',
  clip: 'M13.5 7.5 8.2 12.8a3.2 3.2 0 0 1-4.5-4.5l5.5-5.5a2.1 2.1 0 0 1 3 3l-5.4 5.4a1 1 0 0 1-1.5-1.5l4.9-4.9',
  warning: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1',
} as const;

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
