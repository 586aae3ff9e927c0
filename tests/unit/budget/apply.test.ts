import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { apiAt } from '#shared/budget/apis';
import { openJson } from '#shared/budget/json';
import { applyBudget } from '#shared/budget/library';
import { bindsThinking } from '#shared/budget/thinking';
import { findModel, modelIds } from '#shared/models/models';
import { body, screenshot } from '../../support/agents/other-logs';
import { SEED } from '../../support/arbitraries';
import { Simulator } from '../../support/fake-api/simulator';

const GONE = '[image omitted]';
const range = (count) => Array.from({ length: count }, (_, index) => index + 1);
const everything = (turn) => ({
  ...body(turn, { keep: Infinity }),
  model: 'claude-sonnet-4-6',
  system: 'You use a computer.',
});
const picturesIn = (value) =>
  JSON.stringify(value)
    .match(/(?<=picture-)\d+/g)
    ?.map(Number) ?? [];
const marksIn = (value) => JSON.stringify(value).match(/(?<="cache_control":)\{.*?\}/g) ?? [];

describe.each(
  Object.entries({
    messages: (numbers) => ({
      model: 'claude-sonnet-4-5',
      messages: numbers.map((n) => {
        const image = { type: 'image', source: { type: 'url', url: `picture-${n}` } };
        const nests = [
          image,
          { type: 'tool_result', content: [image] },
          { type: 'document', source: { content: [image] } },
        ];
        return { role: 'user', content: [nests[n % 3]] };
      }),
    }),
    converse: (numbers) => ({
      messages: numbers.map((n) => {
        const image = { image: { format: 'png', source: { bytes: `picture-${n}` } } };
        return { role: 'user', content: [n % 2 ? image : { toolResult: { content: [image] } }] };
      }),
    }),
    chat: (numbers) => ({
      model: 'gpt-5',
      messages: [
        {
          role: 'user',
          content: numbers.map((n) => ({ type: 'image_url', image_url: { url: `picture-${n}` } })),
        },
      ],
    }),
    responses: (numbers) => ({
      model: 'gpt-5',
      input: numbers.flatMap((n) => {
        const image = { type: 'input_image', image_url: `picture-${n}` };
        const call = { type: 'computer_call', call_id: `c${n}`, action: { type: 'screenshot' } };
        return [
          [{ role: 'user', content: [image] }],
          [{ type: 'function_call_output', output: [image] }],
          [{ type: 'reasoning' }, call, { type: 'computer_call_output', call_id: `c${n}`, output: image }],
        ][n % 3];
      }),
    }),
    gemini: (numbers) => ({
      contents: numbers.map((n) => {
        const image = { inlineData: { mimeType: 'image/png', data: `picture-${n}` } };
        return {
          role: 'user',
          parts: [n % 2 ? image : { functionResponse: { response: {}, parts: [image] } }],
        };
      }),
    }),
  }),
)('a %s body', (api, bodyOf) => {
  it('holds just the images that are reported as sent, within N, and keeps all else', () => {
    const options = fc.record({
      keep: fc.nat(6),
      batch: fc.integer({ min: 1, max: 4 }),
      pins: fc.subarray([1, 3]),
    });
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 9 }), options, (count, budget) => {
        const asked = { ...bodyOf(range(count)), unheardOf: { kept: [1] } };
        const before = JSON.stringify(asked);
        const { body, sent, elided } = applyBudget(asked, budget);
        expect(picturesIn(body)).toEqual(sent);
        expect(sent.length).toBeLessThanOrEqual(budget.keep);
        expect(sent.includes(count)).toBe(budget.keep > 0);
        expect([...sent, ...elided].sort()).toEqual(range(count));
        expect(JSON.stringify(body).split(GONE)).toHaveLength(elided.length + 1);
        expect(body.unheardOf).toEqual({ kept: [1] });
        if (api !== 'messages') expect(marksIn(body)).toEqual([]);
        expect(JSON.stringify(asked)).toBe(before);
      }),
      { seed: SEED },
    );
  });
});

it('keeps the first image when asked, within N', () => {
  expect(applyBudget(everything(7), { keep: 3, pins: 'first' }).sent).toEqual([1, 5, 6]);
});

it("turns an elided computer call of OpenAI's into words, and leaves one whose call is on the server", () => {
  const output = (call_id) => ({
    type: 'computer_call_output',
    call_id,
    output: { type: 'computer_screenshot' },
  });
  const input = [
    output('a'),
    { type: 'reasoning' },
    { type: 'computer_call', call_id: 'b', action: { type: 'wait' } },
    output('b'),
  ];
  expect(applyBudget({ input }, { keep: 0 })).toMatchObject({
    sent: [1],
    body: {
      input: [
        output('a'),
        { role: 'assistant', content: 'Computer action: {"type":"wait"}' },
        { role: 'user', content: [{ type: 'input_text', text: GONE }] },
      ],
    },
  });
});

describe('cache marks', () => {
  const mark = (ttl) => ({ type: 'ephemeral', ...(ttl && { ttl }) });

  it("make a body that the API takes, whatever the agent's own are", () => {
    const marked = fc.subarray(range(12), { maxLength: 4 });
    const keep = fc.oneof(fc.nat(4), fc.constant('all'));
    fc.assert(
      fc.property(marked, fc.nat(4), keep, fc.integer({ min: 1, max: 3 }), (places, hours, keep, batch) => {
        const asked = {
          ...everything(5),
          tools: [{ name: 'computer', input_schema: { type: 'object' } }],
          system: ['One', 'Two'].map((text) => ({ type: 'text', text })),
        };
        const blocks = asked.messages.slice(1).map(({ content }) => content[0]);
        // The first result's mark sits on its image, and the last block's is the top-level one.
        const holders = [
          ...asked.tools,
          ...asked.system,
          blocks[0],
          blocks[1].content[0],
          ...blocks.slice(1, -1),
          asked,
        ];
        for (const [index, place] of places.entries())
          holders[place - 1].cache_control = mark(index < hours && '1h');
        new Simulator().admit(asked, []);
        const { body, betas } = applyBudget(asked, { keep, batch });
        expect(() => new Simulator().admit(body, betas)).not.toThrow();
        expect(marksIn(body.messages).length + Number('cache_control' in body)).toBeGreaterThan(0);
      }),
      { seed: SEED, numRuns: 300 },
    );
  });

  it('move from the tail to the frontier once the next turn will elide, and keep their lifetime', () => {
    const { body } = applyBudget({ ...everything(6), cache_control: mark('1h') }, { keep: 2 });
    expect(body.cache_control).toBeUndefined();
    expect(body.messages.flatMap((message, index) => marksIn(message).map(() => index))).toEqual([5, 7]);
    expect(new Set(marksIn(body))).toEqual(new Set([JSON.stringify(mark('1h'))]));
  });

  it('stay off the messages of a first request, which may be the only one', () => {
    const { body } = applyBudget(everything(1), { keep: 3 });
    expect([marksIn(body.system).length, body.messages]).toEqual([1, everything(1).messages]);
  });
});

describe('thinking', () => {
  function thoughtful(fields) {
    const asked = { ...everything(4), ...fields };
    for (const { role, content } of asked.messages)
      if (role === 'assistant') content.unshift({ type: 'thinking', thinking: 'Hm' });
    return asked;
  }
  const thoughtsIn = (value) => JSON.stringify(value).split('"Hm"').length - 1;

  it('is bound on the models that the table says', () => {
    const ids = [
      ...modelIds({}),
      'claude-sonnet-4-20250514',
      'claude-opus-5-20260301',
      'us.anthropic.claude-opus-5-5-v1:0',
    ];
    for (const id of ids) expect([id, bindsThinking(id)]).toEqual([id, findModel(id).bindsThinking]);
  });

  it('is left to the API to drop, beside the options that the agent set', () => {
    const { body, betas } = applyBudget(
      thoughtful({ model: 'claude-opus-5-5', thinking: { type: 'adaptive', display: 'summarized' } }),
      { keep: 1 },
    );
    expect(body.thinking).toEqual({
      type: 'adaptive',
      display: 'summarized',
      block_binding: { prefix_mismatch_behavior: 'drop_block' },
    });
    expect([betas, thoughtsIn(body)]).toEqual([['thinking-binding-controls-2026-08-01'], 3]);
  });

  it('is taken out after the edit where its kind cannot ask for that', () => {
    const { body, betas } = applyBudget(
      thoughtful({ model: 'claude-sonnet-5-5', thinking: { type: 'between_tools' } }),
      { keep: 1 },
    );
    expect([body.thinking, betas, thoughtsIn(body)]).toEqual([{ type: 'between_tools' }, [], 1]);
  });

  it('is not touched on other models', () => {
    const { body, betas } = applyBudget(thoughtful({}), { keep: 1 });
    expect([body.thinking, betas, thoughtsIn(body)]).toEqual([undefined, [], 3]);
  });
});

it('never throws over a body, and hands back one that it cannot read with a warning', () => {
  const words = fc.constantFrom(
    'type',
    'image',
    'content',
    'messages',
    'input',
    'contents',
    'parts',
    'role',
    'assistant',
    'system',
    'cache_control',
  );
  fc.assert(
    fc.property(fc.anything({ key: words, values: [words, fc.constant(null), fc.nat(2)] }), (value) => {
      const { body, warning } = applyBudget(value, { keep: 0 });
      if (warning) expect(body).toEqual(value);
    }),
    { seed: SEED, numRuns: 2000 },
  );
  expect(applyBudget({ prompt: screenshot(1).toString('base64') }, { keep: 0 }).warning).toMatch(
    /no request/,
  );
});

it.each([{ keep: -1 }, { keep: '3' }, { keep: 1.5 }, {}, { keep: 3, batch: 0 }, { keep: 3, pins: [0] }])(
  'refuses %j',
  (options) => {
    expect(() => applyBudget(everything(2), options)).toThrow(/Give /);
  },
);

it('writes JSON again with every digit of its numbers', () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.bigInt({ min: -(10n ** 30n), max: 10n ** 30n }), (value, id) => {
      const text = `{"id":${id},"text":"[${id}, \\"${id}\\\\","value":${JSON.stringify(value)}}`;
      const json = openJson(text);
      expect(json.write(json.value)).toBe(text);
    }),
    { seed: SEED },
  );
});

it.each([
  ['/v1/messages?beta=true', 'messages'],
  ['/messages', 'messages'],
  ['/model/us.anthropic.claude-opus-5-5/invoke-with-response-stream', 'messages'],
  ['/v1/projects/p/locations/l/publishers/anthropic/models/claude-opus-5-5:streamRawPredict', 'messages'],
  ['/v1/chat/completions', 'chat'],
  ['/v1/responses/', 'responses'],
  ['/v1beta/models/gemini-3-pro:streamGenerateContent?alt=sse', 'gemini'],
  ['/v1/messages/count_tokens', undefined],
  ['/v1/threads/thread_1/messages', undefined],
])('takes %s for %s', (path, api) => {
  expect(apiAt(path)).toBe(api);
});
