import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { cassette } from '../../../electron/import/importers/cassette';
import { har } from '../../../electron/import/importers/har';
import { messages } from '../../../electron/import/importers/messages';
import { requests } from '../../../electron/import/importers/requests';
import { openSource } from '../../../electron/import/reading/open-source';
import {
  API_KEY,
  all,
  body,
  cassetteOf,
  harEntry,
  harOf,
  interaction,
  jsonLines,
  MESSAGES_URL,
  reply,
} from '../../support/agents/other-logs';
import { saved } from '../../support/temp';

async function entriesOf(importer, text) {
  const source = await openSource(saved(text));
  expect(await importer.recognises(source)).toBe(true);
  return all(importer.read(source));
}

const outline = (list) =>
  list.map(
    (entry) => entry.text ?? [entry.request.items.length, entry.response?.id ?? entry.response?.failure],
  );

describe('requests', () => {
  test.each([
    ['beside its request', (turn) => [{ request: body(turn), response: reply(turn) }]],
    ['in the next record', (turn) => [body(turn), reply(turn)]],
    ['wrapped in the next record', (turn) => [{ body: body(turn) }, { status: 200, body: reply(turn) }]],
    [
      'as text, two levels down',
      (turn) => [
        { request: { body: JSON.stringify(body(turn)) }, response: { body: JSON.stringify(reply(turn)) } },
      ],
    ],
    ['after a bare list', (turn) => [body(turn).messages, reply(turn)]],
  ])('finds a response %s', async (_name, records) => {
    expect(outline(await entriesOf(requests, jsonLines([1, 2].flatMap(records))))).toEqual([
      [1, 'msg_1'],
      [3, 'msg_2'],
    ]);
  });

  test('gives no request the response to a broken line', async () => {
    const text = `${jsonLines([body(1)])}{"model":"cl\n${jsonLines([reply(2), body(3)])}`;
    expect(outline(await entriesOf(requests, text))).toEqual([
      [1, undefined],
      expect.stringContaining('Line 2'),
      expect.stringContaining('Line 3'),
      [5, undefined],
    ]);
  });

  test('passes over a count of tokens and its answer', async () => {
    const records = [{ url: `${MESSAGES_URL}/count_tokens`, body: body(1) }, { input_tokens: 9 }, body(1)];
    expect(outline(await entriesOf(requests, jsonLines(records)))).toEqual([[1, undefined]]);
  });

  test('knows the length only of a compact body with whole images', async () => {
    const compact = JSON.stringify(body(2));
    const texts = [compact, JSON.stringify(body(2), null, 1), compact.replace(/(iVBOR.{40})[^"]+/, '$1...')];
    const found = await entriesOf(requests, texts.join('\n'));
    expect(found.map(({ request }) => request.bytes)).toEqual([
      Buffer.byteLength(compact),
      undefined,
      undefined,
    ]);
  });

  test('reads the other dialects, and times in seconds', async () => {
    const chat = { model: 'gpt-5', messages: [{ role: 'tool', tool_call_id: 'a', content: 'done' }] };
    const found = await entriesOf(
      requests,
      jsonLines([
        { timestamp: 1.7e9, request: chat },
        { model: 'gpt-5', input: 'Hi' },
      ]),
    );
    expect(found.map(({ request }) => [request.items[0].block.type, request.at])).toEqual([
      ['tool_result', 1.7e12],
      ['text', undefined],
    ]);
  });

  test('refuses deep nesting inside a body that is text', async () => {
    const source = await openSource(
      saved(jsonLines([body(1), { body: '['.repeat(5000) + ']'.repeat(5000) }])),
    );
    await expect(all(requests.read(source))).rejects.toThrow('nested more than');
  });
});

describe('messages', () => {
  test.each([jsonLines, JSON.stringify])('reads a long history whole and in order', async (write) => {
    const found = await entriesOf(messages, write(body(40).messages));
    const calls = found.flatMap(({ items }) => items).map(({ block }) => block.id ?? block.call);
    expect(calls).toEqual([undefined, ...Array.from({ length: 78 }, (_, n) => `toolu_${1 + (n >> 1)}`)]);
  });

  test('reads Responses items, and names a line that is none', async () => {
    const found = await entriesOf(
      messages,
      jsonLines([
        { role: 'system', content: 'Be brief' },
        { level: 'info' },
        { type: 'function_call', call_id: 'a', name: 'look', arguments: '{}' },
        { type: 'function_call_output', call_id: 'a', output: 'A desk' },
      ]),
    );
    expect(found).toMatchObject([
      { text: 'Line 2 was skipped: it is not a message.' },
      { preamble: { system: 'Be brief' }, items: [{ block: { name: 'look' } }, { block: { call: 'a' } }] },
    ]);
  });
});

describe('HAR', () => {
  test('keeps only the calls of a model, with their times, lengths and betas', async () => {
    const content = { encoding: 'base64', text: btoa(JSON.stringify(reply(1))) };
    const found = await entriesOf(
      har,
      harOf([
        harEntry({ event: 'click' }, { url: 'https://example.test/telemetry' }),
        harEntry(body(1), { url: `${MESSAGES_URL}/count_tokens?beta=true` }),
        harEntry(body(1), { content }),
      ]),
    );
    const bytes = Buffer.byteLength(JSON.stringify(body(1)));
    expect(found).toMatchObject([
      { request: { at: Date.UTC(2026, 2, 1, 10), betas: ['one', 'two'], bytes }, response: { id: 'msg_1' } },
    ]);
  });

  test('reads a stream', async () => {
    const text = [
      { type: 'message_start', message: { ...reply(1), content: [], stop_reason: null } },
      { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
      { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: 'Hello' } },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 2 } },
      { type: 'message_stop' },
    ]
      .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
      .join('');
    const [{ response }] = await entriesOf(har, harOf([harEntry(body(1), { content: { text } })]));
    expect(response).toMatchObject({ content: [{ text: 'Hello' }], usage: { input: 100, output: 2 } });
  });

  test('takes error statuses as failures, without the key, and names a lost body', async () => {
    const refusal = { type: 'error', error: { type: 'authentication_error', message: `Bad key ${API_KEY}` } };
    const entries = [
      harEntry(body(1), { status: 401, content: { text: JSON.stringify(refusal) } }),
      harEntry(body(1), { status: 502, content: { text: '<html>' } }),
      harEntry(undefined),
    ];
    expect(outline(await entriesOf(har, harOf(entries)))).toEqual([
      [1, expect.stringContaining('Bad key [redacted]')],
      [1, 'The server answered with status 502.'],
      expect.stringMatching(/call at line \d+ was skipped/),
    ]);
  });
});

describe('cassettes', () => {
  test('reads parsed bodies, with the recorded length', async () => {
    expect(await entriesOf(cassette, cassetteOf([1, 2].map(interaction)))).toMatchObject([
      { request: { bytes: 1000 }, response: { id: 'msg_1' } },
      { request: { bytes: 2000 }, response: { id: 'msg_2' } },
    ]);
  });

  test("reads vcrpy's own bodies, compressed or not", async () => {
    const request = { method: 'POST', uri: MESSAGES_URL, body: JSON.stringify(body(2)) };
    const string = JSON.stringify(reply(2));
    const text = cassetteOf([
      { request, response: { body: { string } } },
      {
        request,
        response: { headers: { 'Content-Encoding': ['gzip'] }, body: { string: gzipSync(string) } },
      },
    ]);
    expect(outline(await entriesOf(cassette, text))).toEqual([
      [3, 'msg_2'],
      [3, 'msg_2'],
    ]);
  });
});

test('records of any shape give entries, never an exception', () => {
  const keys =
    'request response body headers url uri method postData text content messages role type status'.split(' ');
  const { record } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, 500, 'POST', 'user', MESSAGES_URL, body(1), reply(1)),
      fc.array(tie('value'), { maxLength: 2 }),
      tie('record'),
    ),
    record: fc.dictionary(fc.constantFrom(...keys), tie('value'), { maxKeys: 5 }),
  }));
  return fc.assert(
    fc.asyncProperty(fc.array(record, { maxLength: 4 }), async (records) => {
      const source = await openSource(saved(jsonLines(records)));
      for (const importer of [requests, messages, har, cassette]) {
        expect(await importer.recognises(source)).toBeTypeOf('boolean');
        expect((await all(importer.read(source))).length).toBeLessThanOrEqual(2 * records.length);
      }
    }),
    { seed: 6, numRuns: 150 },
  );
});
