import { type RefObject, useEffect, useLayoutEffect, useState } from 'react';

const REST_MS = 150;

/** `value` as it was when it last stopped changing, and `initial` until it first has. */
export function useAtRest<Value>(value: Value, initial: Value = value): Value {
  const [rested, setRested] = useState(initial);
  useEffect(() => {
    const timer = setTimeout(() => setRested(value), REST_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return rested;
}

/** The time, to the second, for countdowns. */
export function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return now;
}

/** It looks at the clock each second, since one long timer would not count the time that the machine sleeps. */
export function useHasPassed(time: number): boolean {
  const [passed, setPassed] = useState<number>();
  useEffect(() => {
    if (time === Infinity || passed === time) return undefined;
    const timer = setInterval(() => Date.now() >= time && setPassed(time), 1000);
    return () => clearInterval(timer);
  }, [time, passed]);
  return passed === time;
}

export function useWidth(element: RefObject<HTMLElement | null>): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const target = element.current;
    if (!target) return undefined;
    const observer = new ResizeObserver(() => setWidth(target.clientWidth));
    observer.observe(target);
    setWidth(target.clientWidth);
    return () => observer.disconnect();
  }, [element]);
  return width;
}

/** For an effect that asks something: its clean-up, which this returns, drops an answer that comes too late. */
export function takeAnswer<Answer>(asked: Promise<Answer>, take: (answer: Answer) => void): () => void {
  let isWanted = true;
  void asked.then((answer) => isWanted && take(answer));
  return () => {
    isWanted = false;
  };
}
