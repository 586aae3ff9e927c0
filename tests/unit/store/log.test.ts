import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Journal } from '../../../electron/store/journal';
import { LogReader, logPath } from '../../../electron/store/log-reader';
import { anyLog, SEED } from '../../support/arbitraries';
import { createJournal } from '../../support/journal';
import { tempFolder } from '../../support/temp';

const QUICK = { ...SEED, numRuns: 40 };
const linesOf = (events) => events.map((event) => `${JSON.stringify(event)}\n`);
const read = (folder) => new LogReader(folder).read();

it('tails a log that grows by any number of bytes at a time', async () => {
  const folder = tempFolder();
  await fc.assert(
    fc.asyncProperty(anyLog, fc.integer({ min: 100, max: 900 }), async (events, stride) => {
      const [header, ...rest] = linesOf(events);
      writeFileSync(logPath(folder), header);
      const reader = new LogReader(folder);
      const bytes = Buffer.from(rest.join(''));
      const seen = [];
      for (let at = 0; at < bytes.length; at += stride) {
        appendFileSync(logPath(folder), bytes.subarray(at, at + stride));
        const { events: more, problems } = await reader.read();
        expect(problems).toEqual([]);
        seen.push(...more);
      }
      expect(seen).toEqual(events);
    }),
    QUICK,
  );
});

it('keeps every whole event of a log that is torn anywhere, and writes on after them', async () => {
  const folder = tempFolder();
  await fc.assert(
    fc.asyncProperty(anyLog, fc.nat(), fc.nat(), async (events, line, byte) => {
      const lines = linesOf(events);
      const whole = 1 + (line % (lines.length - 1));
      const next = Buffer.from(lines[whole]);
      writeFileSync(logPath(folder), lines.slice(0, whole).join(''));
      appendFileSync(logPath(folder), next.subarray(0, byte % (next.length - 1)));
      const journal = await Journal.open(folder);
      journal.append({ type: 'run_started' });
      await journal.close();
      expect(await read(folder)).toEqual({
        events: [...events.slice(0, whole), { type: 'run_started', at: expect.any(Number) }],
        problems: [],
      });
    }),
    QUICK,
  );
});

it('reads a log saved with a BOM, CRLF, blank lines and no last newline like a clean one', async () => {
  const folder = tempFolder();
  const [events] = fc.sample(anyLog, { ...SEED, numRuns: 1 });
  writeFileSync(logPath(folder), `\ufeff${events.map((event) => JSON.stringify(event)).join('\r\n\r\n')}`);
  expect(await read(folder)).toEqual({ events, problems: [] });
  const journal = await Journal.open(folder);
  journal.append({ type: 'run_started' });
  expect((await read(folder)).events).toHaveLength(events.length + 1);
});

it('names a broken line and keeps the rest', async () => {
  const journal = await createJournal();
  appendFileSync(logPath(journal.folder), '{"type":"budget","at":1,"budget":{"keep":-1}}\n');
  journal.append({ type: 'run_started' });
  const { events, problems } = await read(journal.folder);
  expect(problems).toEqual([expect.stringMatching(/^Line 5 of /)]);
  expect(events.at(-1).type).toBe('run_started');
});

it('refuses a newer format and leaves the file as it was', async () => {
  const folder = tempFolder();
  const content = '{"type":"session","format":2}\n{"torn';
  writeFileSync(logPath(folder), content);
  await expect(Journal.open(folder)).rejects.toThrow(/format 2.*Update Afterimage/);
  expect(readFileSync(logPath(folder), 'utf8')).toBe(content);
});

it('gives a session to one of many that ask at once', async () => {
  const journal = await createJournal();
  expect(await Journal.open(journal.folder)).toBeUndefined();
  await journal.close();
  const opened = await Promise.all(Array.from({ length: 10 }, () => Journal.open(journal.folder)));
  expect(opened.filter(Boolean)).toHaveLength(1);
});
