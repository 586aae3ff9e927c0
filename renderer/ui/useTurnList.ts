import { useVirtualizer, type Virtualizer } from '@tanstack/react-virtual';
import { type KeyboardEvent, type RefObject, useLayoutEffect, useRef } from 'react';
import { useLog } from '../state/log';
import { selectTurn, useSelection } from '../state/selection';

const PAGE = 10;
/** This close to its end, in pixels, a list counts as being there. */
const END_THRESHOLD = 24;
const STEPS: Record<string, number> = {
  ArrowUp: -1,
  ArrowDown: 1,
  PageUp: -PAGE,
  PageDown: PAGE,
  Home: -Infinity,
  End: Infinity,
};

interface TurnList {
  scroller: RefObject<HTMLDivElement | null>;
  list: Virtualizer<HTMLDivElement, Element>;
  selected: number | null;
}

/** Keeps a scroller at its end through changes of size, until the user scrolls up. Returns what lets go. */
function holdAtEnd(element: HTMLElement): () => void {
  const listening = new AbortController();
  const options = { signal: listening.signal, passive: true };
  // The virtualiser scrolls too while it measures, so no scroll is the user's until they have touched the list.
  let isTouched = false;
  let isHeld = true;
  let lastTop = element.scrollTop;
  const update = (isResize: boolean): void => {
    const { scrollTop, scrollHeight, clientHeight } = element;
    const isAtEnd = scrollHeight - scrollTop - clientHeight <= END_THRESHOLD;
    isHeld = !isTouched || isAtEnd || (isHeld && scrollTop >= lastTop);
    lastTop = scrollTop;
    if (isHeld && (isResize || !isTouched)) element.scrollTop = scrollHeight;
  };
  const onTouch = (): void => {
    isTouched = true;
  };
  for (const type of ['wheel', 'pointerdown', 'focusin']) element.addEventListener(type, onTouch, options);
  element.addEventListener('scroll', () => update(false), options);
  const observer = new ResizeObserver(() => update(true));
  for (const each of [element, ...element.children]) observer.observe(each);
  return () => {
    listening.abort();
    observer.disconnect();
  };
}

/** Keeps an item that is in sight there when the scroller gets shorter. Returns what lets go. */
function holdInSight(element: HTMLElement, list: TurnList['list'], index: number): () => void {
  let height = element.clientHeight;
  const observer = new ResizeObserver(() => {
    const { scrollTop, clientHeight } = element;
    const item = list.measurementsCache[index];
    const wasInSight = item && item.end > scrollTop && item.start < scrollTop + height;
    if (wasInSight && clientHeight < height) list.scrollToIndex(index);
    height = clientHeight;
  });
  observer.observe(element);
  return () => observer.disconnect();
}

/**
 * A virtual list whose item i is turn i + 1. It brings the selected turn into view, and stays at its end
 * while the session grows unless the user has scrolled away.
 */
export function useTurnList(count: number, itemHeight: number): TurnList {
  const scroller = useRef<HTMLDivElement>(null);
  const selected = useSelection((selection) => selection.turn);
  const list = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => itemHeight,
    initialOffset: () => ((selected ?? count) - 1) * itemHeight,
    overscan: 3,
    anchorTo: 'end',
    followOnAppend: selected === null,
    scrollEndThreshold: END_THRESHOLD,
  });

  useLayoutEffect(() => {
    if (selected === null) list.scrollToEnd();
    else list.scrollToIndex(selected - 1);
  }, [list, selected]);

  // A smaller window, a banner or a longer message would otherwise push the turn out of sight.
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return undefined;
    return selected === null ? holdAtEnd(element) : holdInSight(element, list, selected - 1);
  }, [list, selected]);

  return { scroller, list, selected };
}

/** Arrow keys walk the turns. Stepping past the newest goes back to following the session. */
export function walkTurns(event: KeyboardEvent, hasNext: boolean): void {
  const step = STEPS[event.key];
  if (step === undefined && event.key !== 'Escape') return;
  event.preventDefault();
  const turns = useLog.getState().conversation.turns.length;
  const from = useSelection.getState().turn ?? turns + Number(hasNext);
  const to = Math.max(1, from + (step ?? Infinity));
  selectTurn(to > turns ? null : to);
}
