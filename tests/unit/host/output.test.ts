import fc from 'fast-check';
import { afterEach, expect, it, vi } from 'vitest';
import { selectionOf, spellOut } from '#shared/budget/selection';
import { oneLine } from '#shared/format';
import { loadCommands, programWith } from '../../../electron/cli/dispatch';
import { jsonArray, printPieces } from '../../../electron/cli/output';
import { listWriter } from '../../../electron/cli/plan/rows';
import { tempFolder } from '../../support/temp';

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

async function planSample(...flags) {
  vi.stubEnv('AFTERIMAGE_HOME', tempFolder());
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  await programWith(await loadCommands('plan')).parseAsync(['plan', 'sample', ...flags], { from: 'user' });
  const text = write.mock.calls.map(([piece]) => piece).join('');
  write.mockRestore();
  return text;
}

it('writes any selection as the JSON of its numbers', () => {
  const write = listWriter(1001);
  const numbers = fc.uniqueArray(
    fc.oneof(fc.integer({ min: 1, max: 12 }), fc.integer({ min: 995, max: 1001 })),
  );
  fc.assert(
    fc.property(numbers, (chosen) => {
      expect(write(selectionOf(chosen))).toBe(JSON.stringify(chosen.toSorted((a, b) => a - b)));
    }),
    { seed: 1 },
  );
});

it.each([[[]], [[1]], [[1, 'two', {}]]])('writes %j in pieces', (items) => {
  expect([...jsonArray(items, JSON.stringify, '\n')].join('')).toBe(`${JSON.stringify(items)}\n`);
});

it('gives the same plan in ranges as in lists', async () => {
  const lists = await planSample('--json');
  const plan = JSON.parse(await planSample('--ranges'));
  expect(plan.turns.at(-1).elided).toEqual([[1, plan.images - 3]]);
  const turns = plan.turns.map((turn) => ({
    ...turn,
    sent: spellOut(turn.sent),
    elided: spellOut(turn.elided),
  }));
  expect(lists).toBe(`${JSON.stringify({ ...plan, turns })}\n`);
});

it('waits for a slow reader, and stops without an error when the reader leaves', async () => {
  vi.spyOn(process.stdout, 'write').mockReturnValue(false);
  let made = 0;
  function* endless() {
    for (;;) yield String(++made).repeat(100_000);
  }
  const printing = printPieces(endless());
  await new Promise(setImmediate);
  expect(made).toBe(1);
  process.stdout.emit('drain');
  await new Promise(setImmediate);
  expect(made).toBe(2);
  process.stdout.emit('error', new Error('EPIPE'));
  await printing;
  expect(made).toBe(2);
});

it('shortens a line between whole characters', () => {
  expect(oneLine('🙂'.repeat(4), 4)).toBe('🙂🙂🙂🙂');
  expect(oneLine('🙂'.repeat(5), 4)).toBe('🙂🙂🙂…');
  expect(oneLine(' a\n b ', 4)).toBe('a b');
});
