import { formatKeep, type Keep, parseKeep } from '#shared/log/options';

/** What a number field takes. */
export interface NumberKind<Value> {
  /** Follows "Give". */
  expected: string;
  inputMode: 'numeric' | 'decimal' | 'text';
  /** Reads the whole text or nothing, so that "2,5" is neither 2 nor 25. */
  read(text: string): Value | undefined;
  write(value: Value): string;
}

function reader(shape: RegExp, min: number, max: number): NumberKind<number>['read'] {
  return (text) => {
    const value = Number(text);
    return shape.test(text.trim()) && value >= min && value <= max ? value : undefined;
  };
}

export function wholeNumbers(min: number, max?: number): NumberKind<number> {
  return {
    expected: max === undefined ? `a whole number, ${min} or more` : `a whole number from ${min} to ${max}`,
    inputMode: 'numeric',
    read: reader(/^\d+$/, min, max ?? Number.MAX_SAFE_INTEGER),
    write: String,
  };
}

export function decimals(min: number): NumberKind<number> {
  return {
    expected: `${min} or more, written like 2.5`,
    inputMode: 'decimal',
    read: reader(/^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i, min, Number.MAX_VALUE),
    write: String,
  };
}

export const KEEPS: NumberKind<Keep> = {
  expected: 'a whole number, 0 or more, or “all”',
  inputMode: 'text',
  read(text) {
    try {
      return parseKeep(text, 'N');
    } catch {
      return undefined;
    }
  },
  write: formatKeep,
};
