import { type RefObject, useLayoutEffect, useState } from 'react';
import type { Size } from '#shared/geometry';
import { useTheme } from '../../state/theme';

/** A new object whenever a canvas in the element must be painted again: its size or the theme changed. */
export function useSurface(element: RefObject<HTMLElement | null>): Size {
  const [surface, setSurface] = useState<Size>({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const target = element.current;
    if (!target) return undefined;
    const measure = (): void => setSurface({ width: target.clientWidth, height: target.clientHeight });
    const observer = new ResizeObserver(measure);
    const system = ['(prefers-color-scheme: dark)', '(forced-colors: active)'].map((query) =>
      matchMedia(query),
    );
    observer.observe(target);
    for (const query of system) query.addEventListener('change', measure);
    const unsubscribe = useTheme.subscribe(measure);
    return () => {
      observer.disconnect();
      for (const query of system) query.removeEventListener('change', measure);
      unsubscribe();
    };
  }, [element]);
  return surface;
}
