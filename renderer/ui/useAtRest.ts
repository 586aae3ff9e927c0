import { useEffect, useState } from 'react';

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
