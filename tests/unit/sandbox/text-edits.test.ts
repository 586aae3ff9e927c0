import fc from 'fast-check';
import { expect, it } from 'vitest';
import { insertAfter, replaceOnce, viewEdit, viewLines } from '../../../electron/agent/tools/text-edits';

const SEEDED = { seed: 1, numRuns: 200 };
const text = fc.string({ unit: fc.constantFrom('a', '$&', '\n', '😀') });

it('replaces exactly the one match, and can show the result', () => {
  fc.assert(
    fc.property(text, text, text, (before, replacement, after) => {
      const edit = replaceOnce(`${before}OLD${after}`, 'OLD', replacement);
      expect(edit.text).toBe(before + replacement + after);
      expect(viewEdit(edit)).not.toBe('');
    }),
    SEEDED,
  );
});

it('refuses a match that is missing or not unique', () => {
  expect(() => replaceOnce('abc', 'x', '')).toThrow('not in the file');
  expect(() => replaceOnce('x\ny\nx', 'x', '')).toThrow('lines 1 and 3');
  expect(() => replaceOnce('aaa', 'aa', '')).toThrow('more than once');
});

it('inserts whole lines', () => {
  expect(insertAfter('a\nb', 0, 'x').text).toBe('x\na\nb');
  expect(insertAfter('a\nb', 2, 'x\ny\n')).toEqual({ text: 'a\nb\nx\ny\n', range: [3, 4] });
  expect(() => insertAfter('a\nb\n', 3, 'x')).toThrow('from 0 to 2');
});

it('checks a range, and cuts a long view between characters', () => {
  expect(() => viewLines('a\nb\n', [3, 4])).toThrow('from 1 to 2');
  const view = viewLines('😀'.repeat(20_000));
  expect(view).toContain('use view_range');
  expect(view.isWellFormed()).toBe(true);
});
