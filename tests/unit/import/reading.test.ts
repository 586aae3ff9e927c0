import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Cursor } from '../../../electron/import/reading/cursor';
import { MAX_FILE_BYTES, MAX_RECORD_BYTES } from '../../../electron/import/reading/limits';
import { openSource } from '../../../electron/import/reading/open-source';
import { textRecords } from '../../../electron/import/reading/text-records';
import { yamlRecords } from '../../../electron/import/reading/yaml-records';
import { serverSentEvents } from '../../../electron/traffic/dialects/common';
import { MAX_DEPTH } from '../../../electron/traffic/fields';
import { all, cassetteOf, harOf, jsonLines, screenshot } from '../../support/agents/other-logs';
import { saved, tempFolder } from '../../support/temp';

const RUNS = { seed: 6, numRuns: 150 };
const objects = fc
  .array(
    fc.record({
      n: fc.jsonValue({ maxDepth: 3 }),
      s: fc.string({ unit: fc.constantFrom(...'"\\\n{}[]:,é -') }),
    }),
    {
      minLength: 1,
      maxLength: 6,
    },
  )
  .map((list) => JSON.parse(JSON.stringify(list)));
const pieceLength = fc.integer({ min: 1, max: 300 });

function sorted(records) {
  return {
    values: records.filter((each) => 'value' in each).map(({ value }) => value),
    problems: records.filter((each) => 'problem' in each).map(({ problem }) => problem),
  };
}

/** Reads as from a file that gives only a few bytes at a time. */
async function inPieces(reader, text, length) {
  const bytes = Buffer.from(text);
  let position = 0;
  const cursor = new Cursor('log', async (target) => {
    const copied = bytes.copy(target, 0, position, Math.min(bytes.length, position + length));
    position += copied;
    return copied;
  });
  return sorted(await all(reader(cursor)));
}

async function read(text) {
  return sorted(await all((await openSource(saved(text))).records()));
}

describe('JSON', () => {
  const layouts = {
    lines: jsonLines,
    'values run together': (list) => list.map((each) => JSON.stringify(each)).join(''),
    'pretty values': (list) => list.map((each) => JSON.stringify(each, null, 2)).join('\r\n\r\n'),
    'a compact array': (list) => JSON.stringify(list),
    'a pretty array': (list) => JSON.stringify(list, null, '\t'),
    'a HAR file': (list) => harOf(list),
    'a JSON cassette': (list) => JSON.stringify({ version: 1, interactions: list }),
    'a code fence': (list) => `\`\`\`json\n${JSON.stringify(list, null, 2)}\n\`\`\`\n`,
  };
  test.each(Object.keys(layouts))('gives back the values of %s, wherever reads end', (name) =>
    fc.assert(
      fc.asyncProperty(objects, pieceLength, async (values, length) => {
        expect(await inPieces(textRecords, layouts[name](values), length)).toEqual({ values, problems: [] });
      }),
      RUNS,
    ),
  );

  test('a line that is cut anywhere costs only itself, and is named', () =>
    fc.assert(
      fc.asyncProperty(objects, fc.nat(), fc.nat(), pieceLength, async (values, which, where, length) => {
        const lines = values.map((each) => JSON.stringify(each));
        const index = which % lines.length;
        lines[index] = lines[index].slice(0, 1 + (where % (lines[index].length - 1)));
        expect(await inPieces(textRecords, lines.join('\n'), length)).toEqual({
          values: values.toSpliced(index, 1),
          problems: [expect.stringContaining(`Line ${index + 1} of log`)],
        });
      }),
      { ...RUNS, numRuns: 500 },
    ));

  test.each([0, 2])(
    'an array or HAR file that is cut off keeps its whole items (indent %i)',
    async (indent) => {
      const values = [{ a: [1] }, { b: { c: 2 } }, { last: 'words' }];
      for (const text of [JSON.stringify(values, null, indent), harOf(values, indent)]) {
        for (const end of [text.indexOf('words'), text.lastIndexOf('{', text.indexOf('last'))]) {
          expect(await read(text.slice(0, end))).toEqual({
            values: values.slice(0, 2),
            problems: [expect.stringMatching(/lines? \d/i)],
          });
        }
      }
    },
  );

  test('a broken item of a pretty array costs only itself', async () => {
    const text = JSON.stringify([{ a: 1 }, { b: ['two'] }, { c: 3 }], null, 2).replace('two"', 'two');
    expect(await read(text)).toEqual({
      values: [{ a: 1 }, { c: 3 }],
      problems: ['Lines 5 to 9 of log were skipped: the JSON is broken or cut short.'],
    });
  });

  test('names the line of a slip inside a pretty value', async () => {
    expect((await read('\n{\n  "a": 1,\n  // note\n  "b": 2\n}')).problems).toEqual([
      'Lines 2 to 6 of log were skipped: not valid JSON at line 4.',
    ]);
  });

  test('a list on each line is a record, also after a broken first one', async () => {
    const lists = [[{ a: 1 }], [{ a: 1 }, { b: 2 }], [{ c: 3 }]];
    expect((await read(jsonLines(lists))).values).toEqual(lists);
    expect((await read(`[{"a":"cu\n${jsonLines(lists)}`)).values).toEqual(lists);
  });

  test('any text is read to its end', () =>
    fc.assert(
      fc.asyncProperty(
        fc.string({ unit: fc.constantFrom(...'{}[]",:\\\n a`'), maxLength: 60 }),
        async (text) => {
          const { values, problems } = await inPieces(textRecords, text, 7);
          expect(values.length + problems.length).toBeLessThanOrEqual(text.length);
        },
      ),
      { ...RUNS, numRuns: 1000 },
    ));

  test('gives lines, and the length of compact values only, after a byte order mark', async () => {
    const source = await openSource(saved('\ufeff{"a":"é"}\r\n\r\n{"a": 1}'));
    expect(await all(source.records())).toEqual([
      { value: { a: 'é' }, line: 1, bytes: 10 },
      { value: { a: 1 }, line: 3 },
    ]);
  });

  test('says when a record is not UTF-8', async () => {
    expect((await read(Buffer.from('{"a":"é"}', 'latin1'))).problems).toEqual([
      expect.stringContaining('UTF-8'),
    ]);
  });
});

describe('YAML', () => {
  test('gives back the interactions, wherever reads end', () =>
    fc.assert(
      fc.asyncProperty(objects, pieceLength, fc.boolean(), async (values, length, indentSeq) => {
        const text = cassetteOf(values, {
          indentSeq,
          version: '1.2',
          blockQuote: false,
          defaultStringType: 'QUOTE_DOUBLE',
          defaultKeyType: 'PLAIN',
        });
        expect(await inPieces(yamlRecords, text, length)).toEqual({ values, problems: [] });
      }),
      RUNS,
    ));

  test('follows an alias to an earlier interaction, and skips a broken one', async () => {
    expect(await read('interactions:\n- a: &id001 [1]\n- b: [\n- c: *id001\nversion: 1\n')).toEqual({
      values: [{ a: [1] }, { c: [1] }],
      problems: [expect.stringContaining('Line 3 of log')],
    });
  });

  test('refuses aliases that multiply or go round', async () => {
    const levels = Array.from(
      { length: 12 },
      (_, n) => `  k${n + 1}: &k${n + 1} [${Array(9).fill(`*k${n}`)}]\n`,
    );
    expect((await read(`interactions:\n- k0: &k0 [x]\n${levels.join('')}`)).problems).toEqual([
      expect.stringContaining('aliases'),
    ]);
    expect((await read('interactions:\n- a: &a [*a]\n')).problems).toEqual([
      expect.stringContaining('aliases'),
    ]);
  });

  test.each(['[', '- '])('refuses deep nesting by %j', async (opener) => {
    await expect(read(`interactions:\n- ${opener.repeat(1e6)}a`)).rejects.toThrow('Line 2 of log is nested');
  });
});

describe('limits', () => {
  const nested = (depth) => `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`;

  test('nesting', async () => {
    expect((await read(nested(MAX_DEPTH))).values).toHaveLength(1);
    await expect(read(`{}\n${nested(MAX_DEPTH + 1)}`)).rejects.toThrow(
      'Line 2 of log is nested more than 200',
    );
  });

  test.each(['{"a":"', 'interactions:\n- a: '])('the size of a record that starts %j', async (start) => {
    await expect(read(start + 'x'.repeat(MAX_RECORD_BYTES))).rejects.toThrow('limit of 64 MB');
  });

  test('the size of a file', async () => {
    const path = saved('{}');
    truncateSync(path, MAX_FILE_BYTES + 1);
    await expect(openSource(path)).rejects.toThrow('limit of 4 GB');
  });
});

describe("the log's folder", () => {
  async function besideSecret() {
    const parent = tempFolder();
    const folder = join(parent, 'run');
    mkdirSync(join(folder, 'shots'), { recursive: true });
    for (const path of [join(parent, 'secret.png'), join(folder, 'shots', 'a.png')])
      writeFileSync(path, screenshot(1));
    writeFileSync(join(folder, 'log'), '{}');
    symlinkSync(join(parent, 'secret.png'), join(folder, 'link.png'));
    symlinkSync(parent, join(folder, 'up'));
    execFileSync('mkfifo', [join(folder, 'pipe')]);
    return { parent, folder, source: await openSource(join(folder, 'log')) };
  }

  test('can be read', async () => {
    const { folder, source } = await besideSecret();
    expect(await source.namesIn('shots')).toEqual(['a.png']);
    expect((await source.picture(join(folder, 'shots/a.png'))).ref.width).toBe(64);
    expect((await (await source.open('shots')).picture('a.png')).ref.width).toBe(64);
  });

  test('cannot be left, and its pipes are not opened', async () => {
    const { parent, folder, source } = await besideSecret();
    for (const path of [
      '../secret.png',
      join(parent, 'secret.png'),
      'link.png',
      'up/secret.png',
      'pipe',
      'a\0',
    ]) {
      expect((await source.picture(path)).absence.reason).toBe('missing');
      expect(await source.readText(path)).toBeUndefined();
      expect(await source.open(path)).toBeUndefined();
    }
    expect([await source.namesIn('..'), await source.namesIn('up')]).toEqual([[], []]);
    await expect(openSource(join(folder, 'pipe'))).rejects.toThrow('is a pipe or a device');
  });
});

test('server-sent events give back their data', () =>
  fc.assert(
    fc.property(objects, fc.constantFrom('\n', '\r\n'), (values, newline) => {
      const events = values.map((each) => `event: e${newline}data: ${JSON.stringify(each)}`);
      expect(serverSentEvents([': hello', 'data: [DONE]', ...events].join(newline + newline))).toEqual(
        values,
      );
    }),
    RUNS,
  ));
