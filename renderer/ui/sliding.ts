import './sliding.css';
import type { DOMAttributes, PointerEvent } from 'react';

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

interface Sliding {
  /** From 0 to 1 along the track, and beyond where the pointer is. */
  onPoint(position: number, isDrag: boolean): void;
  onStep(by: number): void;
  onRelease?(): void;
}

/** The handlers that make an element follow the pointer and the keys as a slider does. */
export function sliding({ onPoint, onStep, onRelease }: Sliding): DOMAttributes<HTMLElement> {
  function point({ clientX, currentTarget, type }: PointerEvent): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    onPoint((clientX - left) / width, type === 'pointermove');
  }

  return {
    onPointerDown(event) {
      if (event.button !== 0) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      point(event);
    },
    onPointerMove(event) {
      if (event.currentTarget.hasPointerCapture(event.pointerId)) point(event);
    },
    onKeyDown(event) {
      const by = STEPS[event.key];
      if (by === undefined) return;
      event.preventDefault();
      onStep(by);
    },
    onKeyUp(event) {
      if (event.key in STEPS) onRelease?.();
    },
    onLostPointerCapture: onRelease,
    onBlur: onRelease,
  };
}
