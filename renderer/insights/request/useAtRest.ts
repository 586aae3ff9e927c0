import { useEffect, useState } from 'react';

const REST_MS = 150;

/** `value` as it was when it last stopped changing. */
export function useAtRest<Value extends object>(value: Value): Value {
  const [rested, setRested] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setRested(value), REST_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return rested;
}
