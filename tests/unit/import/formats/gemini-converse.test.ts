import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULT_BUDGET } from '#shared/log/options';
import { convert } from '../../../../electron/import/convert';
import { StoredSession } from '../../../../electron/service/stored/stored-session';
import { responseAt } from '../../../../electron/traffic/calls';
import { converse } from '../../../../electron/traffic/dialects/bedrock/converse';
import { gemini } from '../../../../electron/traffic/dialects/gemini';
import { greyPng } from '../../../../electron/traffic/sorting/picture-store';
import { cassetteOf, harEntry, harOf } from '../../../support/agents/other-logs';
import { saved, tempFolder } from '../../../support/temp';
import { imported } from './imported';

const png = (width) => greyPng({ width, height: 100 });

/** As the Python SDK dumps it: in snake_case, with nulls, and base64 in the URL's alphabet. */
function geminiDump(widths) {
  const steps = widths.flatMap((width) => [
    { role: 'model', parts: [{ text: null, function_call: { id: null, name: 'scroll', args: { by: 1 } } }] },
    {
      role: 'user',
      parts: [
        {
          text: null,
          function_response: {
            name: 'scroll',
            response: { url: 'about:blank' },
            parts: [{ inline_data: { mime_type: 'image/png', data: png(width).toString('base64url') } }],
          },
        },
      ],
    },
  ]);
  return {
    model: 'models/gemini-3-flash-preview',
    contents: [{ role: 'user', parts: [{ text: 'Find the price.' }] }, ...steps],
    config: {
      system_instruction: 'Be brief.',
      media_resolution: 'MEDIA_RESOLUTION_LOW',
      http_options: { headers: { 'x-goog-api-key': 'never-stored' } },
    },
  };
}

test("a dump of Gemini's Python SDK is read, with a repeated call as two", async () => {
  const [session] = (await imported(saved(JSON.stringify(geminiDump([101, 102]))))).sessions;
  expect(session.sent.at(-1)).toEqual([101, 102]);
  expect(
    new Set(session.conversation.turns.flatMap(({ steps }) => steps.map(({ call }) => call.id))).size,
  ).toBe(2);
  expect(session.conversation.next.envelope.setup).toMatchObject({
    model: 'gemini-3-flash-preview',
    system: 'Be brief.',
  });
  expect(session.preview.asSent.at(-1).imageTokens).toBe(2 * 16 * 16);
});

test("a what-if of a Gemini request is the agent's own JSON, without its key", async () => {
  const folder = tempFolder();
  const { sessions } = await convert(
    { path: saved(JSON.stringify(geminiDump([101, 102]))), name: 'log', folder },
    {},
  );
  const stored = await StoredSession.read(`${folder}/${sessions[0]}`, {});
  const { body } = await stored.rebuild(stored.turn(), { ...DEFAULT_BUDGET, keep: 1 });
  expect(body.contents[2].parts[0].function_response.response).toEqual({
    url: 'about:blank',
    elided: '[image omitted]',
  });
  expect(body.contents[4]).toEqual(geminiDump([101, 102]).contents[4]);
  expect(JSON.stringify(body)).not.toMatch(/cache_control|never-stored/);
});

test("a cassette of Gemini's takes its model from the address, and usage written as strings", async () => {
  const uri = 'https://gemini.example.test/v1beta/models/gemini-2.5-flash:generateContent';
  const usageMetadata = {
    promptTokenCount: '1000',
    cachedContentTokenCount: '400',
    candidatesTokenCount: '10',
    thoughtsTokenCount: '30',
  };
  const interaction = {
    request: { method: 'POST', uri, parsed_body: { contents: geminiDump([101]).contents } },
    response: {
      parsed_body: {
        candidates: [{ content: { parts: [{ text: '£3' }] }, finishReason: 'STOP' }],
        usageMetadata,
      },
    },
  };
  const [session] = (await imported(saved(cassetteOf([interaction])))).sessions;
  expect(session.usage.at(-1)).toEqual({
    input: 600,
    cacheRead: 400,
    cacheWrite: 0,
    output: 40,
    thinking: 30,
  });
  expect(session.preview.asSent.at(-1).cost).toBeCloseTo((600 * 0.3 + 400 * 0.03 + 40 * 2.5) / 1e6, 9);
});

test('a Gemini body that names no model is not taken for one of Claude', async () => {
  const [{ preview }] = (await imported(saved(JSON.stringify({ contents: geminiDump([101]).contents }))))
    .sessions;
  expect(preview.model).toMatchObject({ maker: 'google', price: null });
});

/** The checksums are left as zeros. */
function frame(kind, payload) {
  const header = (name, value) =>
    Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]);
  const headers = Buffer.concat([header(':event-type', kind), header(':message-type', 'event')]);
  const whole = Buffer.concat([
    Buffer.alloc(12),
    headers,
    Buffer.from(JSON.stringify(payload)),
    Buffer.alloc(4),
  ]);
  whole.writeUInt32BE(whole.length);
  whole.writeUInt32BE(headers.length, 4);
  return whole;
}

const CONVERSE_STREAM = Buffer.concat([
  frame('messageStart', { role: 'assistant' }),
  frame('contentBlockDelta', { contentBlockIndex: 0, delta: { reasoningContent: { text: 'Hmm.' } } }),
  frame('contentBlockDelta', { contentBlockIndex: 0, delta: { reasoningContent: { signature: 'c2ln' } } }),
  frame('contentBlockStart', { contentBlockIndex: 1, start: { toolUse: { toolUseId: 'b', name: 'look' } } }),
  frame('contentBlockDelta', { contentBlockIndex: 1, delta: { toolUse: { input: '{"at":' } } }),
  frame('contentBlockDelta', { contentBlockIndex: 1, delta: { toolUse: { input: '2}' } } }),
  frame('messageStop', { stopReason: 'tool_use' }),
  frame('metadata', { usage: { inputTokens: 5, outputTokens: 7, cacheWriteInputTokens: 2000 } }),
]);

test('a HAR file of Converse has its images, cache points, model and streamed reply', async () => {
  const image = { format: 'png', source: { bytes: png(101).toString('base64') } };
  const cachePoint = { type: 'default' };
  const body = {
    system: [{ text: 'Be brief.' }, { cachePoint }],
    messages: [
      { role: 'user', content: [{ text: 'Find the price.' }] },
      { role: 'assistant', content: [{ toolUse: { toolUseId: 'a', name: 'look', input: {} } }] },
      { role: 'user', content: [{ toolResult: { toolUseId: 'a', content: [{ image }] } }, { cachePoint }] },
    ],
  };
  const url =
    'https://bedrock.example.test/model/us.anthropic.claude-sonnet-4-5-20250929-v1%3A0/converse-stream';
  const content = { encoding: 'base64', text: CONVERSE_STREAM.toString('base64') };
  const [session] = (await imported(saved(harOf([harEntry(body, { url, content })])))).sessions;
  const row = session.preview.asSent.at(-1);
  expect(session.sent.at(-1)).toEqual([101]);
  expect(row).toMatchObject({ marks: [2], style: { marksPreamble: true }, model: { price: { input: 3 } } });
  expect(row.turn.reply).toMatchObject({
    content: [
      { thinking: 'Hmm.', signature: 'c2ln' },
      { id: 'b', name: 'look', input: { at: 2 } },
    ],
    usage: { input: 5, output: 7, cacheWrite: 2000 },
  });
});

test("Bedrock's own stream wraps Anthropic's events, and one that is cut short has failed", () => {
  const events = [
    { type: 'message_start', message: { usage: { input_tokens: 9 } } },
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: 'Hi' } },
    { type: 'message_delta', delta: { stop_reason: 'end_turn' } },
  ];
  const stream = Buffer.concat(events.map((event) => frame('chunk', { bytes: btoa(JSON.stringify(event)) })));
  const read = (bytes) => responseAt('/model/claude/invoke-with-response-stream', bytes, String);
  expect(read(stream)).toMatchObject({ content: [{ text: 'Hi' }], usage: { input: 9 } });
  expect(read(stream.subarray(0, -9))).toHaveProperty('failure');
});

test('neither dialect throws, whatever is put in a field or a frame', () => {
  const key = fc.constantFrom(
    ...'contents parts text role inlineData data mimeType functionCall functionResponse response name tools candidates content messages image source bytes toolUse toolResult cachePoint guardContent reasoningContent output message contentBlockDelta'.split(
      ' ',
    ),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 6 },
      fc.constantFrom(null, 0, '', 'model', 'image/png'),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(key, tie('value'), { maxKeys: 4 }),
    ),
  }));
  const reads = (part, at, byte) => {
    const body = {
      contents: [{ parts: [{ text: '' }, part] }],
      messages: [{ role: 'user', content: [{ text: 'Hi' }, part] }],
    };
    for (const dialect of [gemini, converse]) {
      dialect.request(body);
      dialect.response({
        candidates: [{ content: { parts: [part] } }],
        output: { message: { content: [part] } },
      });
      dialect.stream([part]);
    }
    responseAt('/converse-stream', Buffer.from(CONVERSE_STREAM).fill(byte, at, at + 1), String);
  };
  const property = fc.property(value, fc.nat(CONVERSE_STREAM.length - 1), fc.nat(255), reads);
  expect(fc.check(property, { seed: 1, numRuns: 500 }).errorInstance).toBeNull();
});
