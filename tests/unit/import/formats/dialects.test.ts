import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ReplyBlock } from '#shared/log/content';
import { Usage } from '#shared/log/events';
import { describeCall } from '#shared/tools/calls';
import { chat } from '../../../../electron/traffic/dialects/chat';
import { responses } from '../../../../electron/traffic/dialects/responses';
import { SEED } from '../../../support/arbitraries';
import { anyLogValue } from './any-log-value';
import { dataUrl, outline } from './support';

const blocksOf = ({ items }) => items.map(({ block }) => block);

describe('Responses', () => {
  const output = [
    { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'sealed' },
    { type: 'message', id: 'm', role: 'assistant', content: [{ type: 'output_text', text: 'Looking.' }] },
    { type: 'web_search_call', id: 'ws', status: 'completed' },
    { type: 'function_call', id: 'fc', call_id: 'a', name: 'look', arguments: '{"at": 1}' },
  ];
  const usage = { input_tokens: 100, input_tokens_details: { cached_tokens: 60 }, output_tokens: 9 };
  const whole = { id: 'resp_1', object: 'response', error: null, output, usage };

  it('reads a request, with images of every kind', () => {
    const request = responses.request({
      model: 'gpt-5',
      instructions: 'Be brief.',
      tools: [
        { type: 'computer_use_preview', display_width: 800, display_height: 600 },
        { type: 'function', name: 'look', description: null, parameters: { type: 'object' } },
        { type: 'mcp', authorization: 'secret' },
      ],
      input: [
        { role: 'developer', content: 'Be kind.' },
        { role: 'user', content: [{ type: 'input_image', file_id: 'file-1' }, { type: 'input_file' }] },
        output[3],
        {
          type: 'function_call_output',
          call_id: 'a',
          output: [
            { type: 'input_image', image_url: dataUrl(3) },
            { type: 'input_image', image_url: 'https://example.com/a.png' },
            { type: 'input_text', text: '[older screenshot elided to bound context memory]' },
          ],
        },
        {
          type: 'computer_call_output',
          call_id: 'b',
          output: { type: 'computer_screenshot', image_url: dataUrl(4) },
        },
        { role: 'system', content: 'Hurry.' },
      ],
    });
    expect(outline(request.items)).toEqual([
      'user: <file>',
      'user: (input_file)',
      'assistant: a look',
      'user: a gave <3> <url> <elided>',
      'user: b gave <4>',
      'user: Hurry.',
    ]);
    expect(request).toMatchObject({ system: 'Be brief.\n\nBe kind.', screen: { width: 800, height: 600 } });
    expect(request.tools).toEqual([
      { type: 'computer_20250124', name: 'computer', display_width_px: 800, display_height_px: 600 },
      { name: 'look', input_schema: { type: 'object' } },
      { name: 'mcp', input_schema: { type: 'object' } },
    ]);
  });

  it.each([
    [{}, undefined],
    [{ previous_response_id: null }, undefined],
    [{ previous_response_id: 'resp_1' }, 'resp_1'],
    [{ conversation: { id: 'conv_1' } }, ''],
  ])('tells whether %j continues a thread', (fields, continues) => {
    expect(responses.request({ model: 'gpt-5', input: 'Go on.', ...fields }).continues).toBe(continues);
  });

  it('reads a reply as it reads its echo', () => {
    const reply = responses.response(whole);
    const echo = output.map(({ id, status, encrypted_content, ...rest }) => rest);
    expect(reply.content).toHaveLength(4);
    expect(reply.content).toEqual(blocksOf(responses.history(echo)));
    expect(reply).toMatchObject({
      id: 'resp_1',
      stopReason: 'tool_use',
      usage: { input: 40, cacheRead: 60 },
    });
  });

  it('reads streams that finish, fail or break off', () => {
    const created = { type: 'response.created' };
    const items = output.map((item) => ({ type: 'response.output_item.done', item }));
    const completed = { type: 'response.completed', response: { ...whole, output: [] } };
    const failed = { type: 'response.failed', response: { error: { message: 'Busy' } } };
    expect(responses.stream([created, ...items, completed])).toEqual(responses.response(whole));
    expect(responses.stream([created, failed])).toEqual({ failure: 'Busy' });
    expect(responses.stream([created, ...items]).failure).toMatch(/ended before/);
  });

  it.each([
    [{ action: { type: 'click', button: 'right', x: 1, y: 2 } }, 'right_click 1, 2'],
    [{ action: { type: 'click', button: 'back', x: 1, y: 2 } }, 'click'],
    [{ action: { type: 'keypress', keys: ['CTRL', 'A'] } }, 'key CTRL+A'],
    [{ action: { type: 'type', text: 'tents' } }, 'type tents'],
    [{ action: { type: 'scroll', x: 1, y: 2, scroll_x: 0, scroll_y: -250 } }, 'scroll up 3'],
    [
      {
        action: {
          type: 'drag',
          path: [
            { x: 1, y: 2 },
            { x: 3, y: 4 },
          ],
        },
      },
      'left_click_drag 1, 2 → 3, 4',
    ],
    [{ actions: [{ type: 'move', x: 1, y: 2 }] }, 'mouse_move 1, 2'],
    [{ actions: [{ type: 'double_click', x: 1, y: 2 }, { type: 'wait' }] }, 'double_click, wait'],
  ])('words %j', (fields, words) => {
    const [call] = blocksOf(responses.history([{ type: 'computer_call', call_id: 'a', ...fields }]));
    expect(describeCall(call)).toBe(words);
  });
});

describe('chat completions', () => {
  const mark = { cache_control: { type: 'ephemeral' } };
  const message = {
    role: 'assistant',
    content: 'Looking.',
    thinking_blocks: [{ type: 'thinking', thinking: 'Hm.', signature: 'signed' }],
    tool_calls: [{ id: 'a', type: 'function', function: { name: 'look', arguments: '{"at": 1}' } }],
  };
  const usage = {
    prompt_tokens: 100,
    completion_tokens: 9,
    cache_read_input_tokens: 60,
    cache_creation_input_tokens: 30,
  };
  const whole = { id: 'c1', choices: [{ message, finish_reason: 'tool_calls' }], usage };

  it("reads a request, with LiteLLM's additions", () => {
    const display = { display_width_px: 800, display_height_px: 600 };
    const request = chat.request({
      tools: [{ type: 'computer_20250124', function: { name: 'computer', parameters: display } }],
      extra_headers: { 'anthropic-beta': 'one, two', 'x-api-key': 'secret' },
      messages: [
        { role: 'system', content: [{ type: 'text', text: 'Be brief.', ...mark }] },
        { role: 'user', content: [{ type: 'image_url', image_url: { url: dataUrl(3) } }] },
        message,
        { role: 'tool', tool_call_id: 'a', content: [{ type: 'image_url', image_url: dataUrl(4) }], ...mark },
        { role: 'assistant', content: null, function_call: { name: 'old', arguments: '{"cut' } },
        { role: 'function', name: 'old', content: 'Done' },
      ],
    });
    expect(outline(request.items)).toEqual([
      'user: <3>',
      'assistant: (thinking)',
      'assistant: Looking.',
      'assistant: a look',
      'user: a gave <4>',
      'assistant: old old',
      'user: old gave Done',
    ]);
    expect(request.items.filter(({ marked }) => marked)).toEqual([request.items[4]]);
    expect(request).toMatchObject({
      system: 'Be brief.',
      marked: true,
      betas: ['one', 'two'],
      screen: { width: 800 },
    });
    expect(request.tools).toEqual([{ type: 'computer_20250124', name: 'computer', ...display }]);
    expect(JSON.stringify(request)).not.toContain('secret');
  });

  it('reads a reply as it reads its echo, and counts cached tokens apart', () => {
    expect(chat.response(whole)).toEqual({
      id: 'c1',
      content: blocksOf(chat.history([message])),
      stopReason: 'tool_use',
      usage: { input: 10, cacheRead: 60, cacheWrite: 30, output: 9 },
    });
  });

  it('reads streams that finish, fail or break off', () => {
    const chunks = [
      { thinking_blocks: [{ type: 'thinking', thinking: 'Hm.' }] },
      { thinking_blocks: [{ type: 'thinking', thinking: '', signature: 'signed' }] },
      { content: 'Look' },
      { content: 'ing.' },
      { tool_calls: [{ index: 0, id: 'a', function: { name: 'look', arguments: '{"at"' } }] },
      { tool_calls: [{ index: 0, function: { arguments: ': 1}' } }] },
    ].map((delta) => ({ id: 'c1', choices: [{ index: 0, delta }] }));
    const ending = [
      { choices: [{ index: 0, delta: {}, finish_reason: 'tool_calls' }] },
      { choices: [], usage },
    ];
    expect(chat.stream([...chunks, ...ending])).toEqual(chat.response(whole));
    expect(chat.stream([...chunks, { error: { message: 'Busy' } }])).toEqual({ failure: 'Busy' });
    expect(chat.stream(chunks).failure).toMatch(/ended before/);
  });
});

it('reads a message that has lost its role, and a screen size in quotes', () => {
  const tools = [{ type: 'computer', display_width: '800', display_height: '600' }];
  const list = [{ role: 'user', content: 'One' }, { content: 'Two' }];
  for (const request of [
    chat.request({ messages: list, tools }),
    responses.request({ input: list, tools }),
  ]) {
    expect(outline(request.items)).toEqual(['user: One', 'user: Two']);
    expect(request.screen).toEqual({ width: 800, height: 600 });
  }
});

it("leaves the other APIs' shapes alone", () => {
  const ofAnthropic = [{ role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a' }] }];
  const ofResponses = [{ role: 'user', content: [{ type: 'input_text', text: 'Hello' }] }];
  const ofChat = [{ role: 'tool', tool_call_id: 'a', content: 'Done' }];
  for (const [dialect, lists] of [
    [chat, [ofAnthropic, ofResponses]],
    [responses, [ofAnthropic, ofChat]],
  ]) {
    for (const messages of lists) {
      expect(dialect.history(messages)).toBeUndefined();
      expect(dialect.request({ model: 'm', messages })).toBeUndefined();
    }
    expect(dialect.response({ type: 'message', role: 'assistant', content: [] })).toBeUndefined();
    expect(dialect.response({ type: 'error', error: { message: 'Busy' } })).toBeUndefined();
    expect(dialect.stream([{ type: 'message_start' }])).toBeUndefined();
  }
});

it.each([
  ['responses', responses],
  ['chat', chat],
])('%s makes only valid blocks and usage of any JSON', (_name, dialect) => {
  fc.assert(
    fc.property(fc.array(anyLogValue, { maxLength: 4 }), anyLogValue, (list, usage) => {
      const body = { messages: list, tools: list };
      const histories = [
        dialect.request(body),
        dialect.request({ input: list, tools: list }),
        dialect.history(list),
      ];
      for (const { role, block } of histories.flatMap((history) => history?.items ?? []))
        if (role === 'assistant') ReplyBlock.parse(block);
      const whole = { output: list, choices: list.map((message) => ({ message })), usage };
      for (const reply of [dialect.response(whole), dialect.response(usage), dialect.stream(list)]) {
        ReplyBlock.array().optional().parse(reply?.content);
        Usage.optional().parse(reply?.usage);
      }
    }),
    { ...SEED, numRuns: 300 },
  );
});
