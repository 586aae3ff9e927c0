import { createHash } from 'node:crypto';
import Anthropic from '@anthropic-ai/sdk';
import { Transformer } from '@napi-rs/image';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { bash, call, computer, editor, imagesIn, startFakeApi } from '../../support/fake-api';

const TOOLSET = { type: 'computer_toolset_20260801' };
const LEGACY = {
  type: 'computer_20251124',
  name: 'computer',
  display_width_px: 1280,
  display_height_px: 800,
};
const ON_LEGACY = { model: 'claude-opus-4-6', tools: [LEGACY], betas: ['computer-use-2025-11-24'] };
const SUMMARIZED = { thinking: { type: 'adaptive', display: 'summarized' } };
const DROPPING = {
  betas: ['thinking-binding-controls-2026-08-01'],
  thinking: { ...SUMMARIZED.thinking, block_binding: { prefix_mismatch_behavior: 'drop_block' } },
};
const MARK = { type: 'ephemeral' };
const MINUTE = 60_000;
/** In tokens: what surrounds a text or an image, a text of one word, and the toolset with such a text. */
const FRAME = 3;
const WORD = FRAME + 1;
const OPENING = 4520 + WORD;

const text = (text) => ({ type: 'text', text });
const marked = (block, ttl) => ({ ...block, cache_control: { ...MARK, ttl } });
const user = (...content) => ({ role: 'user', content });
const assistant = (...content) => ({ role: 'assistant', content });
const use = (id) => ({ type: 'tool_use', id, toolset_name: 'computer', name: 'screenshot', input: {} });
const result = (id, ...content) => ({
  type: 'tool_result',
  tool_use_id: id,
  toolset_name: 'computer',
  content,
});
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const TASK = user(text('Task'));
const saying = (...blocks) => ({ messages: [user(...blocks)] });
const answering = (...blocks) => ({ messages: [TASK, assistant(use('a')), user(...blocks)] });

const image = (bytes, format = 'png') => ({
  type: 'image',
  source: { type: 'base64', media_type: `image/${format}`, data: bytes.toString('base64') },
});

/** Just a header and padding, which is all that the fake reads. */
function png(width, height, length = 24) {
  const bytes = Buffer.alloc(length);
  bytes.write('\x89PNG\r\n\x1a\n\0\0\0\rIHDR', 'latin1');
  bytes.writeUInt32BE(width, 16);
  bytes.writeUInt32BE(height, 20);
  return bytes;
}
const shot = (width = 1280, height = 800) => image(png(width, height));

async function start(script = [], options = {}) {
  const api = await startFakeApi({ script, ...options });
  onTestFinished(api.close);
  const { messages } = new Anthropic({ baseURL: api.url, apiKey: api.key, authToken: null, maxRetries: 0 })
    .beta;
  const prompt = { model: 'claude-sonnet-5-5', tools: [TOOLSET], messages: [TASK] };
  const stream = (params) => messages.stream({ ...prompt, max_tokens: 4096, ...params });
  const send = (params) => stream(params).finalMessage();
  return {
    api,
    stream,
    send,
    create: (params) => messages.create({ ...prompt, max_tokens: 4096, ...params }),
    count: (params) => messages.countTokens({ ...prompt, ...params }),
    async bill(params) {
      const { usage } = await send(params);
      return [usage.cache_read_input_tokens, usage.cache_creation_input_tokens, usage.input_tokens];
    },
  };
}

const rejection = (message, status = 400) => ({ status, apiMessage: expect.stringContaining(message) });

describe('replies', () => {
  it('streams thinking, text and calls, then says Done once the script runs out', async () => {
    const calls = [
      computer('left_click', { coordinate: [1, 2] }),
      bash('ls'),
      editor({ path: '/' }),
      call('x'),
    ];
    const { send, api } = await start([{ thinking: 'Hmm.', text: '😀'.repeat(40), calls }]);
    const reply = await send(SUMMARIZED);
    expect(reply.stop_reason).toBe('tool_use');
    expect(reply.content).toMatchObject([
      { thinking: 'Hmm.' },
      text('😀'.repeat(40)),
      { toolset_name: 'computer', name: 'left_click', input: { coordinate: [1, 2] } },
      { name: 'bash', input: { command: 'ls' } },
      { name: 'str_replace_based_edit_tool' },
      { name: 'x' },
    ]);
    expect(reply.usage).toMatchObject({
      input_tokens: OPENING,
      output_tokens: 6 + 114 + 50 + 47 + 53 + 27,
      output_tokens_details: { thinking_tokens: 6 },
    });
    expect(api.received[0]).toMatchObject({
      status: 200,
      usage: reply.usage,
      body: JSON.parse(api.received[0].raw),
    });
    expect(await send()).toMatchObject({ content: [text('Done.')], stop_reason: 'end_turn' });
  });

  it('shapes computer calls for a legacy tool, without streaming too', async () => {
    const { create } = await start([
      { thinking: 'Off by default.', calls: [computer('key', { text: 'a' })] },
    ]);
    expect((await create(ON_LEGACY)).content).toEqual([
      { type: 'tool_use', id: expect.any(String), name: 'computer', input: { action: 'key', text: 'a' } },
    ]);
  });

  it('gives empty replies and refusals', async () => {
    const stopDetails = { type: 'refusal', category: 'cyber' };
    const { send } = await start([{}, { stop: 'refusal', stopDetails }]);
    expect(await send()).toMatchObject({ content: [], stop_reason: 'end_turn' });
    expect(await send()).toMatchObject({ stop_reason: 'refusal', stop_details: stopDetails });
  });

  it('fails as scripted', async () => {
    const { send } = await start([
      { error: { status: 429, type: 'rate_limit_error', message: 'Slow', headers: { 'retry-after': '7' } } },
      { streamError: { type: 'overloaded_error', message: 'Busy' } },
      { text: 'Half', cut: true },
      () => Promise.reject(new Error('Broken script')),
    ]);
    const limited = await send().catch((error) => error);
    expect([limited.status, limited.headers.get('retry-after')]).toEqual([429, '7']);
    await expect(send()).rejects.toMatchObject({ status: undefined, type: 'overloaded_error' });
    await expect(send()).rejects.toThrow();
    await expect(send()).rejects.toMatchObject(rejection('Broken script', 500));
  });

  it('hangs after its text until the client gives up', async () => {
    const stream = (await start([{ text: 'Half', hang: true }])).stream();
    stream.on('text', () => stream.abort());
    await expect(stream.finalMessage()).rejects.toBeInstanceOf(Anthropic.APIUserAbortError);
  });

  it('lets a step hold its reply, and can forget bodies', async () => {
    let release = (_step) => {};
    const { send, api } = await start([() => new Promise((resolve) => (release = resolve))], {
      keepBodies: false,
    });
    const reply = send();
    await vi.waitFor(() =>
      expect(api.received).toEqual([{ headers: expect.anything(), status: 0, dropped: [] }]),
    );
    release({ text: 'Ready' });
    expect((await reply).content).toMatchObject([text('Ready')]);
  });

  it('takes a trailing assistant message only if it paused there', async () => {
    const { send } = await start([{ thinking: 'Hmm.', text: 'Wait', stop: 'pause_turn' }]);
    const paused = [TASK, assistant(...(await send()).content)];
    const finished = await send({ messages: paused });
    await expect(send({ messages: [...paused, assistant(...finished.content)] })).rejects.toMatchObject(
      rejection('prefill'),
    );
  });
});

describe('rejections', () => {
  const failed = (...content) => ({ ...result('a', ...content), is_error: true });

  it.each([
    ['temperature: Extra inputs', { temperature: 0 }],
    ['Unexpected value(s) `made-up`', { betas: ['made-up'] }],
    ['max_tokens: 200000', { max_tokens: 200_000 }],
    ['does not support tool types', { ...ON_LEGACY, model: 'claude-sonnet-5-5' }],
    ['computer-use-2025-11-24', { ...ON_LEGACY, betas: [] }],
    ['tools.0.name: Extra inputs', { tools: [{ ...TOOLSET, name: 'computer' }] }],
    ['tools.0.configs', { tools: [{ ...TOOLSET, configs: { fly: {} } }] }],
    ['names must be unique', { tools: [TOOLSET, { name: 'computer', input_schema: { type: 'object' } }] }],
    ['fine-grained', { betas: ['fine-grained-tool-streaming-2025-05-14'] }],
    ['tool_choice', { tool_choice: { type: 'any' } }],
    ['thinking.type.disabled', { thinking: { type: 'disabled' } }],
    ['at effort "max"', { thinking: { type: 'between_tools' }, output_config: { effort: 'max' } }],
    ['support effort "xhigh"', { ...ON_LEGACY, output_config: { effort: 'xhigh' } }],
    ['budget_tokens', { ...ON_LEGACY, thinking: { type: 'enabled', budget_tokens: 4096 } }],
    ['thinking-binding-controls', { thinking: DROPPING.thinking }],
    ['context-management', { context_management: { edits: [] } }],
    ['non-empty content', saying()],
    ['non-whitespace', saying(text(' \n'))],
    ['lone surrogate', saying(text('😀'.slice(0, 1)))],
    ['without `tool_result`', answering(text('First'), result('a'))],
    ['without `tool_result`', { messages: [TASK, assistant(use('a'), use('b')), user(result('a'))] }],
    ['ids must be unique', { messages: [TASK, assistant(use('a'), use('a')), user(result('a'))] }],
    ['unexpected `tool_use_id`', answering(result('a'), result('a'))],
    ['toolset_name', answering({ ...result('a'), toolset_name: undefined })],
    ['cannot be empty', answering(failed())],
    ['must be type `text`', answering(failed(shot()))],
    ['`status`', answering({ ...failed(text('No')), status: 'failed' })],
    ['Found 5', { ...saying(...times(4, () => marked(text('a'))), text('b')), cache_control: MARK }],
    ["ttl='1h'", saying(marked(text('a')), marked(text('b'), '1h'))],
    ['different `ttl`', { ...saying(marked(text('a'), '1h')), cache_control: MARK }],
    ['appears to be image/png', saying(image(png(9, 9), 'jpeg'))],
    ['Could not process image', saying(image(png(9, 9).subarray(0, 18)))],
    ['will not be downsized', answering(result('a', shot(3840, 2160)))],
    ['8000 pixels', saying(shot(8001, 10))],
    ['10 MB', saying(image(png(9, 9, 8_000_000)))],
    ['601 > 600', saying(...times(601, () => shot(9, 9)))],
    ['prompt is too long', { model: 'claude-haiku-4-5', tools: [], ...saying(text('a '.repeat(200_001))) }],
  ])('%s', async (message, params) => {
    const { send, api } = await start([{ text: 'Unspent' }]);
    await expect(send(params)).rejects.toMatchObject({
      ...rejection(message),
      type: 'invalid_request_error',
    });
    expect(api.received[0]).toMatchObject({ status: 400, error: expect.stringContaining(message) });
    expect((await send()).content).toMatchObject([text('Unspent')]);
  });

  it('refuses a wrong key, an unknown model and an oversized body', { timeout: 60_000 }, async () => {
    const { send, api } = await start();
    const stranger = new Anthropic({ baseURL: api.url, apiKey: 'wrong', authToken: null });
    await expect(
      stranger.beta.messages.countTokens({ model: 'claude-opus-5-5', messages: [TASK] }),
    ).rejects.toMatchObject({ status: 401, type: 'authentication_error' });
    await expect(send({ model: 'claude-9' })).rejects.toMatchObject(rejection('claude-9', 404));
    await expect(send({ system: 'a'.repeat(2 ** 27) })).rejects.toMatchObject({ status: 413 });
  });

  it('tightens the side limit past 20 images', async () => {
    const { send } = await start();
    const twenty = [shot(3001, 10), ...times(19, () => shot(9, 9))];
    await send(saying(...twenty));
    await expect(send(saying(...twenty, shot()))).rejects.toMatchObject({
      errorCode: 'image_dimensions_too_large',
      details: { max_side_length_pixels: 3000, paths: ['messages.0.content.0'] },
    });
  });
});

describe('images', () => {
  it.each([
    [200, 200, 64, 64],
    [1092, 1092, 1521, 1521],
    [1920, 1080, 1560, 2691],
    [2000, 1500, 1564, 3888],
    [3840, 2160, 1560, 4784],
    [1075, 1520, 1551, 2145],
  ])('counts %i×%i as documented', async (width, height, standard, high) => {
    const { count } = await start();
    const prompt = { tools: [], ...saying(shot(width, height)) };
    expect((await count({ ...prompt, model: 'claude-opus-4-6' })).input_tokens).toBe(FRAME + standard);
    expect((await count(prompt)).input_tokens).toBe(FRAME + high);
  });

  it.each([
    ['png', 'png'],
    ['jpeg', 'jpeg'],
    ['webp', 'webp'],
    ['webpLossless', 'webp'],
  ])('reads the size of a real %s', async (encoder, format) => {
    const bytes = await Transformer.fromRgbaPixels(Buffer.alloc(57 * 28 * 4, 255), 57, 28)[encoder](
      encoder === 'webp' ? 80 : undefined,
    );
    const { count } = await start();
    expect((await count({ tools: [], ...saying(image(bytes, format)) })).input_tokens).toBe(FRAME + 3);
  });

  it('lists the hashes of images in order, nested or not', () => {
    const files = [png(1, 1), png(2, 2)];
    expect(imagesIn(answering(result('a', image(files[0])), image(files[1])))).toEqual(
      files.map((bytes) => createHash('sha256').update(bytes).digest('hex')),
    );
  });
});

/** Three turns, each a thought and a screenshot. */
async function converse(params) {
  const fake = await start(({ index }) => ({ thinking: `Idea ${index}`, calls: [computer('screenshot')] }));
  const messages = [TASK];
  for (let turn = 0; turn < 3; turn++) {
    const { content } = await fake.send({ ...params, messages });
    messages.push(assistant(...content), user(result(content[1].id, shot())));
  }
  return { ...fake, messages };
}
const elideFirst = (messages) =>
  messages.with(2, user(result(messages[2].content[0].tool_use_id, text('Gone'))));
const forget = (messages, index) => messages.with(index, assistant(messages[index].content[1]));
const UNBOUND = rejection('The block is bound to a different conversation');

describe('thinking', () => {
  it('is hidden but billed unless a summary is asked for', async () => {
    const { send } = await start([{ thinking: 'Eight ch' }]);
    expect(await send()).toMatchObject({ content: [{ thinking: '' }], usage: { output_tokens: 6 } });
  });

  it('is bound to the system prompt, the tools and earlier content', async () => {
    const { send, messages } = await converse();
    for (const edit of [{ system: 'New' }, { tools: [] }, { messages: elideFirst(messages) }]) {
      await expect(send({ messages, ...edit })).rejects.toMatchObject(UNBOUND);
    }
  });

  it('ignores marks, key order and how a turn is split into messages', async () => {
    const { send, messages } = await converse();
    const split = messages[1].content.map((block) => assistant(block));
    const reworded = [user(marked({ text: 'Task', type: 'text' })), ...split, ...messages.slice(2)];
    expect((await send({ ...DROPPING, messages: reworded })).input_transformations).toEqual([]);
  });

  it('may be omitted from either end, but not from the middle', async () => {
    const { send, messages } = await converse();
    await send({ messages: forget(messages, 1) });
    await send({ messages: forget(messages, 5) });
    await expect(send({ messages: forget(messages, 3) })).rejects.toMatchObject(UNBOUND);
  });

  it('is dropped unbilled after an edit, while later thinking holds', async () => {
    const { send, count, api, messages } = await converse(DROPPING);
    const edited = elideFirst(messages);
    const reply = await send({ ...DROPPING, messages: edited });
    const paths = ['messages.3.content.0', 'messages.5.content.0'];
    expect(reply.input_transformations).toEqual(
      paths.map((path) => ({ type: 'thinking_dropped', path, reason: 'prefix_binding_mismatch' })),
    );
    expect(reply.usage.input_tokens).toBe(
      (await count({ messages: forget(forget(edited, 3), 5) })).input_tokens,
    );

    await send({
      ...DROPPING,
      messages: [...edited, assistant(...reply.content), user(result(reply.content[1].id))],
    });
    expect(api.received.at(-1).dropped).toEqual(paths);
  });

  it('is bound only to its own text on older models', async () => {
    const older = { ...SUMMARIZED, model: 'claude-opus-5' };
    const { send, messages } = await converse(older);
    await send({ ...older, messages: elideFirst(messages) });
    messages[1].content[0].thinking = 'Forged';
    await expect(send({ ...older, messages })).rejects.toMatchObject(rejection('cannot be modified'));
  });

  it('binds redacted thinking too', async () => {
    const { send } = await start([{ content: [{ type: 'redacted_thinking', data: 'opaque' }] }]);
    const messages = [TASK, assistant(...(await send()).content), user(text('More'))];
    await send({ messages });
    await expect(send({ messages, system: 'New' })).rejects.toMatchObject(UNBOUND);
  });
});

describe('the cache, billed as [read, written, plain]', () => {
  const first = saying(marked(text('Task')), text('Tail'));

  it('lasts five minutes from its last use', async () => {
    let time = 0;
    const { bill } = await start([], { now: () => time });
    expect(await bill(first)).toEqual([0, OPENING, WORD]);
    time += 4 * MINUTE;
    expect(await bill(saying(text('Task'), marked(text('More'))))).toEqual([OPENING, WORD, 0]);
    time += 4 * MINUTE;
    expect(await bill(first)).toEqual([OPENING, 0, WORD]);
    time += 5 * MINUTE;
    expect(await bill(first)).toEqual([0, OPENING, WORD]);
  });

  it('writes only at breakpoints, and only from the minimum', async () => {
    const { bill } = await start();
    await bill(saying(text('Task'), marked(text('More'))));
    expect(await bill(first)).toEqual([0, OPENING, WORD]);
    expect(await bill({ ...first, tools: [] })).toEqual([0, 0, 2 * WORD]);
  });

  it.each([
    [19, OPENING],
    [20, 0],
  ])('looking back over %i blocks, reads %i', async (distance, read) => {
    const { bill } = await start();
    await bill(first);
    const later = saying(text('Task'), ...times(distance, () => text('a')));
    expect((await bill({ ...later, cache_control: MARK }))[0]).toBe(read);
  });

  it('counts a run of calls or results as one position', async () => {
    const { bill } = await start();
    await bill(first);
    const ids = times(30, String);
    const messages = [TASK, assistant(...ids.map(use)), user(...ids.map((id) => result(id)))];
    expect(await bill({ messages, cache_control: MARK })).toEqual([OPENING, 30 * (30 + 19), 0]);
  });

  it('loses the messages to a change of effort, and everything to a change of model', async () => {
    const { bill } = await start();
    const prompt = { ...first, system: [marked(text('Rule'))] };
    await bill(prompt);
    expect(await bill({ ...prompt, output_config: { effort: 'low' } })).toEqual([OPENING, WORD, WORD]);
    expect(await bill({ ...prompt, model: 'claude-opus-5-5' })).toEqual([0, OPENING + WORD, WORD]);
  });

  it('is keyed on the prompt after thinking is dropped', async () => {
    const { bill, messages } = await converse(DROPPING);
    const params = { ...DROPPING, cache_control: MARK };
    const [, written] = await bill({ ...params, messages: elideFirst(messages) });
    expect(await bill({ ...params, messages: forget(forget(elideFirst(messages), 3), 5) })).toEqual([
      written,
      0,
      0,
    ]);
  });
});

describe('server-side clearing', () => {
  const type = 'clear_tool_uses_20250919';
  const clearing = (edit) => ({
    betas: ['context-management-2025-06-27'],
    context_management: {
      edits: [
        { type, trigger: { type: 'tool_uses', value: 2 }, keep: { type: 'tool_uses', value: 1 }, ...edit },
      ],
    },
  });

  it('clears the oldest results without failing the thinking check', async () => {
    const { send, count, messages } = await converse();
    const saved = 2 * (FRAME + 1334 - 10);
    const { context_management, usage } = await send({ ...clearing(), messages });
    expect(context_management.applied_edits).toEqual([
      { type, cleared_tool_uses: 2, cleared_input_tokens: saved },
    ]);
    expect(await count({ ...clearing(), messages })).toEqual({
      input_tokens: usage.input_tokens,
      context_management: { original_input_tokens: usage.input_tokens + saved },
    });
  });

  it.each([
    { trigger: undefined },
    { exclude_tools: ['computer'] },
    { clear_at_least: { type: 'input_tokens', value: 5000 } },
  ])('holds back given %o', async (edit) => {
    const { send, messages } = await converse();
    expect((await send({ ...clearing(edit), messages })).context_management.applied_edits).toEqual([]);
  });
});
