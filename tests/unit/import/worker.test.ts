import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { InputError } from '#shared/errors';
import { importLog } from '../../../electron/import/import';
import { findHome } from '../../../electron/store/home';
import { body, jsonLines } from '../../support/agents/other-logs';
import { tempFolder } from '../../support/temp';

// A smaller heap fills sooner.
vi.mock('../../../electron/import/reading/limits', async (original) => ({
  ...(await original()),
  HEAP_LIMITS: { maxOldGenerationSizeMb: 64 },
}));

/** Makes a log large enough to be read in a worker. */
const PADDING = `\n${' '.repeat(3e6)}\n`;
const TURNS = jsonLines([body(1), body(2)]);

function logOf(text) {
  const path = join(tempFolder(), 'log.jsonl');
  writeFileSync(path, text);
  const home = findHome(tempFolder());
  return { path, home, stored: () => readdirSync(home.root, { recursive: true }) };
}

test('a large log is imported, with its progress and its problems', async () => {
  const text = `${TURNS}${PADDING}milk\n`;
  const { path, home } = logOf(text);
  const total = Buffer.byteLength(text);
  const onProgress = vi.fn();
  const imported = await importLog(path, { home, onProgress });
  expect(imported).toEqual({
    sessions: readdirSync(home.sessions),
    format: 'Request bodies',
    problems: [expect.stringContaining('Line 5 of log.jsonl was skipped')],
  });
  expect(onProgress).toHaveBeenLastCalledWith({ bytes: total, total });
});

test('a large file that is no log is refused as bad input', async () => {
  const { path, home } = logOf(`milk${PADDING}`);
  const error = await importLog(path, { home }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain('log.jsonl is not a log that Afterimage reads');
});

test('stopping the import of a large log leaves nothing', async () => {
  const { path, home, stored } = logOf(TURNS + PADDING + TURNS);
  const stopper = new AbortController();
  const importing = importLog(path, { home, signal: stopper.signal, onProgress: () => stopper.abort() });
  await expect(importing).rejects.toMatchObject({ name: 'AbortError' });
  expect(stored()).toEqual(['staging']);
});

test.each([
  ['a log', String],
  ['a small gzip', gzipSync],
])('%s that outgrows the heap is refused with the next step, and leaves nothing', async (_, pack) => {
  const { path, home, stored } = logOf(pack(`${TURNS}${PADDING}{"many":[${'{},'.repeat(2e6)}{}]}\n`));
  const error = await importLog(path, { home }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(/^log\.jsonl needs more than .* of memory .* Split it/);
  expect(stored()).toEqual(['staging']);
});
