import { expect, it } from 'vitest';
import { truncate } from '#shared/format';

it.each([
  ['abc', 'abc'],
  ['abcd', 'abc…'],
  ['ab😀', 'ab😀'],
  ['ab😀c', 'ab😀…'],
  ['😀😀😀😀', '😀😀😀…'],
])('truncates %s to three whole characters', (text, truncated) => {
  expect(truncate(text, 3)).toBe(truncated);
});
