import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { curlCommand } from '../../../electron/import/reading/curl';
import { Cursor } from '../../../electron/import/reading/cursor';
import { pythonLiteral } from '../../../electron/import/reading/python';
import { textRecords } from '../../../electron/import/reading/text-records';
import { recognise } from '../../../electron/import/recognise';
import { readJsonFile } from '../../../electron/store/json';
import { API_KEY, all, body, jsonLines, MESSAGES_URL, reply } from '../../support/agents/other-logs';
import { saved, tempFolder } from '../../support/temp';

const RUNS = { seed: 14, numRuns: 80 };
const awkward = fc.string({ unit: fc.constantFrom(...'\'"\\\n\t{}[]()<>:,$`!^%&|; aué😀\u0001\u00a0') });
const objects = fc
  .record({ text: awkward, more: fc.dictionary(awkward, fc.jsonValue({ maxDepth: 2 }), { maxKeys: 3 }) })
  .map((each) => JSON.parse(JSON.stringify(each)));

function repr(value) {
  if (typeof value === 'string') {
    const quote = value.includes("'") && !value.includes('"') ? '"' : "'";
    const hex = (each) => `\\x${each.charCodeAt(0).toString(16).padStart(2, '0')}`;
    const text = value.replaceAll('\\', '\\\\').replaceAll(quote, `\\${quote}`).replaceAll('\n', '\\n');
    return quote + text.replace(/[\p{Cc}\u00a0]/gu, hex) + quote;
  }
  if (Array.isArray(value)) return `[${value.map(repr).join(', ')}]`;
  if (value instanceof Object)
    return `{${Object.entries(value).map(([key, inner]) => `${repr(key)}: ${repr(inner)}`)}}`;
  return { true: 'True', false: 'False', null: 'None' }[value] ?? String(value);
}

const pretty = (value) => JSON.stringify(value, null, 2);
const shellQuoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** Reads as from a file that gives only a few bytes at a time. */
function inPieces(text, length) {
  const bytes = Buffer.from(text);
  let position = 0;
  const cursor = new Cursor('log', async (target) => {
    const copied = bytes.copy(target, 0, position, Math.min(bytes.length, position + length));
    position += copied;
    return copied;
  });
  return all(textRecords(cursor));
}

async function imported(path) {
  const { source, importer } = await recognise(path, 'log', {});
  const entries = await all(importer.read(source));
  const exchanges = entries.filter(({ type }) => type === 'exchange');
  return {
    exchanges,
    bodies: exchanges.map(({ request }) => request.body),
    problems: entries.flatMap(({ text }) => text ?? []),
  };
}

describe('values among text', () => {
  const layouts = {
    'a Python repr': repr,
    'JSON after a time': (each) => `[2026-03-04 10:00:00] [INFO] sent ${JSON.stringify(each)} in 3 ms`,
    'a repr after a prefix': (each) => `DEBUG:agent:it's ${repr(each)}`,
    'pretty JSON after a prefix': (each) => `{worker} 10:00 body=${pretty(each)}`,
    'a time on every line': (each) => pretty(each).replace(/^/gm, '2026-03-04T10:00:00.123Z '),
    'JSON in a repr of a string': (each) => `data=${repr(JSON.stringify(each))}`,
    'JSON in a quoted field': (each) => `level=debug body=${JSON.stringify(JSON.stringify(each))}`,
    'an indented fence': (each) => `- Sent:\n${`\`\`\`json\n${pretty(each)}\n\`\`\``.replace(/^/gm, '    ')}`,
  };
  test.each(Object.keys(layouts))('come back from %s, wherever reads end', (name) =>
    fc.assert(
      fc.asyncProperty(
        fc.array(objects, { maxLength: 3 }),
        fc.integer({ min: 1, max: 99 }),
        async (values, length) => {
          const padded = values.map((each) => ({ pad: 'x'.repeat(length % 2 ? 4000 : 0), ...each }));
          const found = await inPieces(padded.map(layouts[name]).join('\r\n'), length);
          expect(found.filter((each) => !each.textLine).map((each) => each.value ?? each)).toEqual(padded);
        },
      ),
      { ...RUNS, numRuns: 40 },
    ),
  );

  test('any text is read to its end', () => {
    const unit = fc.constantFrom(
      ...'{}[]()<>\'",:\\\n =^$',
      'curl -d ',
      'A(b=',
      '<<E',
      "{'",
      '{"',
      '2026-03-04 10:00:00 ',
    );
    return fc.assert(
      fc.asyncProperty(fc.string({ unit, maxLength: 40, size: 'max' }), async (text) => {
        expect((await inPieces(text, 7)).length).toBeLessThanOrEqual(text.length);
      }),
      { ...RUNS, numRuns: 1500 },
    );
  });

  test('prose gets one note', async () => {
    const text = `Hello [team],\n\nI ran curl and it's {slow}:\n${pretty(body(2))}\nWith {"retries": 2}.\n[1] Why?\n`;
    expect(await imported(saved(text))).toMatchObject({
      bodies: [body(2)],
      problems: ['Line 1 of log and 2 later lines were skipped: text with no request in it.'],
    });
  });

  test('a request that a logger cut short is named, and the next is kept', async () => {
    const lines = [repr(body(2)).slice(0, 150), JSON.stringify(body(2)).slice(0, 150), repr(body(3))];
    expect(await imported(saved(lines.map((line) => `INFO ${line}\n`).join('')))).toMatchObject({
      bodies: [body(3)],
      problems: [expect.stringContaining('Line 1 of log'), expect.stringContaining('Line 2 of log')],
    });
  });

  test('a request is found after much else, with its time and its response', async () => {
    const noise = "INFO config {'a': 1}\nINFO waiting\n".repeat(300);
    const text = `${noise}2026-03-04T10:00:00Z > ${repr(body(1))}\n${noise}< ${JSON.stringify(reply(1))}`;
    expect((await imported(saved(text))).exchanges).toMatchObject([
      { request: { at: Date.UTC(2026, 2, 4, 10) }, response: { id: 'msg_1' } },
    ]);
  });
});

describe('Python', () => {
  test.each([
    ["[TextBlock(citations=None, text='a', type='text')]", [{ text: 'a', type: 'text' }]],
    ["{'a': NOT_GIVEN, 'b': <anthropic.Omit object at 0x7f>, 'c': None}", { c: null }],
    [
      "{'a': Timeout(connect=5.0, read=600), 'b': Headers({'c': 'd'})}",
      { a: { connect: 5, read: 600 }, b: { c: 'd' } },
    ],
    ["[(1,), (1, 2), ('a '\n  \"b\"), 'c'\n 'd', (), -1e-07]", [[1], [1, 2], 'a b', 'cd', [], -1e-7]],
    [String.raw`[b'\x89PNG', b'caf\xc3\xa9', '\U0001f600\u200b']`, ['iVBORw==', 'café', '😀\u200b']],
    ["{'role': <Role.USER: 'user'>, 'set': {1, 2}}", { role: 'user', set: {} }],
  ])('reads %s', (text, value) => {
    expect(pythonLiteral(Buffer.from(text))).toEqual({ type: 'whole', value, end: text.length });
  });

  test('a value that is cut anywhere is not whole', () =>
    fc.assert(
      fc.property(objects, fc.nat(), (value, where) => {
        const bytes = Buffer.from(repr(value));
        expect(pythonLiteral(bytes.subarray(0, where % bytes.length)).type).toBe('unfinished');
      }),
      RUNS,
    ));

  test('has the limit on nesting', async () => {
    await expect(inPieces("{'a': ".repeat(300), 99)).rejects.toThrow('Line 1 of log is nested');
  });

  test("the SDK's debug log gives each request once, with its betas and failure, and no key", async () => {
    const attempt = (turn, status, url = '/v1/messages') => {
      const headers = { 'anthropic-beta': 'one', 'x-api-key': API_KEY };
      const options = {
        url,
        headers,
        idempotency_key: url + turn,
        json_data: body(turn),
        extra_json: { top_k: 1 },
      };
      return [
        `Request options: ${repr(options)}`,
        `HTTP Request: POST ${MESSAGES_URL} "HTTP/1.1 ${status} "`,
        `HTTP Response: POST ${MESSAGES_URL} "${status} " Headers({'content-length': '9'})`,
        'request_id: None',
      ];
    };
    const attempts = [
      [1, 200],
      [2, 529],
      [2, 200],
      [3, 200, '/v1/messages/count_tokens'],
      [3, 400],
    ];
    const lines = attempts.flatMap((each) => attempt(...each));
    const text = lines.map((line) => `[2026-03-04 10:00:00 - anthropic._base_client:518 - DEBUG] ${line}\n`);
    const { exchanges, bodies, problems } = await imported(saved(text.join('')));
    expect(bodies).toEqual([1, 2, 3].map((turn) => ({ ...body(turn), top_k: 1 })));
    expect(exchanges.map(({ request, response }) => [request.betas, response?.failure])).toEqual([
      [['one'], undefined],
      [['one'], undefined],
      [['one'], 'The server answered with status 400.'],
    ]);
    expect(problems).toHaveLength(1);
    expect(JSON.stringify([exchanges, problems])).not.toContain(API_KEY);
  });
});

describe('curl', () => {
  const unicode = (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const forCmd = (text) =>
    `^"${text
      .replace(/[\\"]/g, '\\$&')
      .replace(/[^\w\s\-:=+~'/.,?;()*`\u0080-\uffff]/g, '^$&')
      .replaceAll('\n', '^\n\n')}^"`;
  const data = {
    'single quotes': (text) => `\\\n  -d ${shellQuoted(text)} | jq .`,
    'double quotes': (text) => `\\\r\n  --data="${text.replace(/[\\"$`]/g, '\\$&')}"`,
    'a browser': (text) =>
      `--data-raw $'${text
        .replace(/[\\']/g, '\\$&')
        .replaceAll('\n', '\\n')
        .replace(/[^ -~]|!/g, unicode)}'`,
    'a browser, for cmd': (text) => `^\n  --data-raw ${forCmd(text)}`,
    'a here-document': (text) => `-d @- <<'EOF'\n${text}\nEOF`,
  };
  test.each(Object.keys(data))('gives the body in %s', (name) =>
    fc.assert(
      fc.property(objects, (value) => {
        const text = `curl ${MESSAGES_URL} -H "A: b" ${data[name](pretty(value))}\nnext\n`;
        expect(curlCommand(Buffer.from(text).toString('latin1')).call).toEqual({
          url: MESSAGES_URL,
          headers: [{ name: 'A', value: 'b' }],
          body: pretty(value),
        });
      }),
      RUNS,
    ),
  );

  test('commands are requests, with their betas and the answers that were printed', async () => {
    const command = (turn) =>
      `$ curl -sS ${MESSAGES_URL} -H 'x-api-key: ${API_KEY}' -H 'anthropic-beta: one' -d ${shellQuoted(pretty(body(turn)))}\n${JSON.stringify(reply(turn))}\n`;
    const { exchanges, problems } = await imported(saved(command(1) + command(30)));
    expect([exchanges, problems]).toMatchObject([
      [1, 30].map((turn) => ({
        request: { body: body(turn), betas: ['one'] },
        response: { id: `msg_${turn}` },
      })),
      [],
    ]);
    expect(JSON.stringify(exchanges)).not.toContain(API_KEY);
  });

  test('a body is found though its quoting is wrong', async () => {
    const sent = body(2, { task: "What's this?" });
    expect((await imported(saved(`curl ${MESSAGES_URL} -d '${pretty(sent)}'`))).bodies).toEqual([sent]);
  });
});

describe('bytes', () => {
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
  const sent = [body(1, { task: '😀é'.repeat(40_000) }), body(2)];
  test.each([
    ['UTF-16', utf16],
    ['big-endian UTF-16', (text) => utf16(text).swap16()],
    ['gzip', gzipSync],
    ['gzipped UTF-16', (text) => gzipSync(utf16(text))],
    ['gzip in two members', (text) => Buffer.concat([gzipSync(text.slice(0, 9)), gzipSync(text.slice(9))])],
  ])('%s reads like UTF-8', async (_name, write) => {
    expect(await imported(saved(write(jsonLines(sent))))).toEqual(
      expect.objectContaining({ bodies: sent, problems: [] }),
    );
  });

  test('a gzip that is cut short keeps its whole records', async () => {
    const { bodies, problems } = await imported(saved(gzipSync(jsonLines(sent)).subarray(0, -30)));
    expect([bodies, problems.at(-1)]).toEqual([[sent[0]], expect.stringContaining('damaged or cut short')]);
  });

  test('a gzip bomb is refused', async () => {
    const bomb = Buffer.concat([
      gzipSync(jsonLines([body(1)])),
      ...Array(50).fill(gzipSync('x\n'.repeat(1e6))),
    ]);
    await expect(imported(saved(bomb))).rejects.toThrow('over 250 times its size');
  });

  test('settings may be UTF-16', async () => {
    expect(await readJsonFile(saved(utf16('{"model":"é"}\r\n')), z.unknown())).toEqual({ model: 'é' });
  });
});

describe('a folder with a request in each file', () => {
  function folderOf(files) {
    const folder = tempFolder();
    mkdirSync(join(folder, 'shots'));
    for (const [name, value] of files) writeFileSync(join(folder, name), pretty(value));
    return folder;
  }
  const turns = [1, 2, 10];

  test.each([
    ['request_N.json', 'response_N.json'],
    ['N-req.json', 'N-res.json'],
    ['N.json', 'N.response.json'],
  ])('pairs %s with %s, in order', async (asked, answered) => {
    const files = turns.flatMap((turn) => [
      [asked.replace('N', turn), body(turn)],
      [answered.replace('N', turn), reply(turn)],
    ]);
    const { exchanges, problems } = await imported(folderOf([...files, ['notes.txt', 'Hello']]));
    expect(exchanges.map(({ request, response }) => [request.body, response.id])).toEqual(
      turns.map((turn) => [body(turn), `msg_${turn}`]),
    );
    expect(problems).toEqual([expect.stringContaining('notes.txt was skipped')]);
  });

  test('orders names that do not count by their histories', async () => {
    const files = ['f3a9', '9c1e', '0b7d'].map((name, index) => [`${name}.json`, body(turns[index])]);
    expect((await imported(folderOf(files))).bodies).toEqual(turns.map((turn) => body(turn)));
  });

  test('is not one that holds whole logs', async () => {
    const files = ['a', 'b'].map((name) => [name, [body(1), body(2)]]);
    await expect(imported(folderOf(files))).rejects.toThrow('holds 2 logs');
  });
});
