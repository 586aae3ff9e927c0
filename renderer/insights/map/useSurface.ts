import { type RefObject, useLayoutEffect, useState } from 'react';
import type { Size } from '#shared/geometry';

/** A new object whenever a canvas in the element must be painted again: its size or the theme changed. */
export function useSurface(element: RefObject<HTMLElement | null>): Size {
  const [surface, setSurface] = useState<Size>({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const target = element.current;
    if (!target) return undefined;
    const measure = (): void => setSurface({ width: target.clientWidth, height: target.clientHeight });
    const observer = new ResizeObserver(measure);
    const theme = matchMedia('(prefers-color-scheme: dark)');
    observer.observe(target);
    theme.addEventListener('change', measure);
    return () => {
      observer.disconnect();
      theme.removeEventListener('change', measure);
    };
  }, [element]);
  return surface;
}
