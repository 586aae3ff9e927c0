import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { findingOf } from '#shared/findings/finding';
import { marginOf } from '#shared/findings/margin';
import { describeReasoning } from '#shared/findings/row-figures';
import { warningsFor } from '#shared/findings/warnings';
import { Preview } from '#shared/forecast/preview';
import { Conversation } from '#shared/log/conversation';
import { textTokens } from '#shared/models/text-tokens';
import { MEASURED_ERROR, tokenRules } from '#shared/models/tokens';
import { unseenInput } from '#shared/plan/unseen';
import { filler } from '../../../electron/export/filler';
import { withoutText } from '../../../electron/export/without-text';
import { advise, describeAdvice } from '../../../renderer/insights/cost/advice';
import { tempFolder } from '../../support/temp';
import { sortIntoSessions } from '../import/other-agent';

const OLDER = 'claude-sonnet-4-5';
const NEWER = 'claude-opus-4-8';
const PROSE = 'The cat sat on the mat and would not move. '.repeat(50);
const TOOL = { name: 'look', description: 'Looks round the room.', input_schema: { type: 'object' } };

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const call = { type: 'tool_use', id: 'a', name: 'look', input: { where: 'up', far: true } };
const result = (content) => ({ type: 'tool_result', tool_use_id: 'a', content });
const thought = { type: 'thinking', thinking: PROSE, signature: 's' };

async function previewOf(fields) {
  const body = { model: OLDER, messages: [user('Hi')], ...fields };
  return (await sortIntoSessions(tempFolder(), [{ body }]))[0];
}
const rowOf = async (fields) => (await previewOf(fields)).asSent.at(-1);
const count = async (fields) => (await rowOf(fields)).inputTokens;

const FINISHED = [user('Hi'), assistant([thought, { type: 'text', text: 'Hello' }]), user('Bye')];
const KEEP_ALL = { edits: [{ type: 'clear_thinking_20251015', keep: 'all' }] };
const FORMAT = { type: 'json_schema', schema: { type: 'object', description: PROSE.slice(0, 400) } };
const DEFERRED = [TOOL, { ...TOOL, name: 'rare', description: PROSE, defer_loading: true }];
const LOADING = [
  user('Hi'),
  assistant([call]),
  user([result([{ type: 'tool_reference', tool_name: 'rare' }])]),
];

describe('a cold estimate', () => {
  it.each([
    ['Hello', 1],
    ['What is 2+2?', 7],
    ['What is the capital of France?', 7],
    ['[left out]'.padEnd(400), 100],
  ])('counts %j', (text, tokens) => expect(textTokens(text)).toBe(tokens));

  it.each([
    ['us.anthropic.claude-opus-4-1-20250805-v1:0', 'older', 313],
    ['claude-sonnet-4-0', 'older', 313],
    ['claude-3-5-haiku-latest', 'older', 264],
    ['claude-haiku-4-5@20251001', 'older', 496],
    ['claude-opus-4-7', 'newer', 675],
    ['claude-never-heard-of-9', 'newer', 286],
  ])('knows the family of %s', (id, tokenizer, prompt) => {
    expect(tokenRules(id)).toMatchObject({ tokenizer, toolPrompt: [prompt, expect.any(Number)] });
  });

  it("uses the model's tokenizer", async () => {
    const messages = [user(PROSE)];
    expect((await count({ messages, model: NEWER })) / (await count({ messages }))).toBeCloseTo(1.3, 1);
  });

  it('adds the longer tool prompt when a call is forced', async () => {
    const tools = [TOOL];
    expect((await count({ tools, tool_choice: { type: 'any' } })) - (await count({ tools }))).toBe(588 - 496);
  });

  it('counts an output schema, under either name', async () => {
    const tokens = await count({ output_config: { format: FORMAT } });
    expect(tokens).toBeGreaterThan(200);
    expect(await count({ output_format: FORMAT })).toBe(tokens);
  });

  it('counts the thinking of finished turns only where the model keeps it', async () => {
    expect(await count({ messages: FINISHED })).toBe(16);
    expect(describeReasoning(await rowOf({ messages: FINISHED }))).toBe('ignored');
    expect(describeReasoning(await rowOf({ messages: FINISHED, model: NEWER }))).toBe('kept');
    expect(await count({ messages: FINISHED, model: 'claude-opus-4-5' })).toBeGreaterThan(500);
    expect(await count({ messages: FINISHED, context_management: KEEP_ALL })).toBeGreaterThan(500);
    const unfinished = [user('Hi'), assistant([thought, call]), user([result('A wall')])];
    expect(await count({ messages: unfinished })).toBeGreaterThan(500);
  });

  it('counts a deferred tool once it is loaded', async () => {
    expect(await count({ tools: DEFERRED })).toBe(await count({ tools: [TOOL] }));
    expect(await count({ tools: DEFERRED, messages: LOADING })).toBeGreaterThan(
      (await count({ tools: DEFERRED })) + 500,
    );
  });
});

it.each([
  [undefined, { tools: [TOOL, { type: 'bash_20250124', name: 'bash' }] }],
  ['a server tool', { tools: [{ type: 'web_search_20250305', name: 'web_search' }] }],
  ['an MCP server', { mcp_servers: [{ name: 'wiki' }] }],
  ['a document', { messages: [user([{ type: 'document', source: { type: 'file', file_id: 'f' } }])] }],
  [
    'an image by address',
    { messages: [user([{ type: 'image', source: { type: 'url', url: 'https://example.com/a.png' } }])] },
  ],
  [
    'compaction on the server',
    { messages: [user('Hi'), assistant([{ type: 'compaction', content: 'Hi' }]), user('Go')] },
  ],
])('names unseen input: %s', async (cause, fields) => {
  expect(unseenInput(await rowOf(fields))).toBe(cause);
});

describe('a conclusion from the estimate', () => {
  const SEARCH = { tools: [{ type: 'web_search_20250305', name: 'web_search' }] };
  const content = [{ type: 'text', text: 'Noted' }];
  const labels = (row) => warningsFor(row).map(({ label }) => label);

  /** Two requests, of which the API reports far more than the bodies show. */
  async function surprising(fields) {
    const exchanges = [[user('Hi')], [user('Hi'), assistant(content), user('Go on')]].map((messages) => ({
      body: { model: OLDER, messages, ...fields },
      response: {
        content,
        stop_reason: 'end_turn',
        usage: { input_tokens: 90_000, cache_read_input_tokens: 90_000 },
      },
    }));
    return (await sortIntoSessions(tempFolder(), exchanges))[0];
  }

  it('is drawn where the body shows all', async () => {
    const preview = await surprising({});
    expect(labels(preview.asSent[1])).toEqual([expect.stringContaining('% of'), 'Not as predicted']);
    expect(findingOf(preview).costWithOurMarks).toBeGreaterThan(0);
  });

  it('is not drawn where it does not', async () => {
    const preview = await surprising(SEARCH);
    expect(preview.asSent.map(labels)).toEqual([['Input not shown'], ['Input not shown']]);
    expect(preview.estimateError).toBeUndefined();
    const advice = [...advise(preview, preview.conversation.budget, 'all')].at(-1);
    expect(describeAdvice(advice)).toContain('cannot be told');
    expect(findingOf(preview)).toMatchObject({ cost: expect.closeTo(0.594), costWithOurMarks: null });
  });

  it("has the session's own margin, unless its usage is a script's", async () => {
    const preview = await surprising({});
    expect(marginOf(preview, false).share).toBeCloseTo(0.5);
    expect(marginOf(preview, true).share).toBe(MEASURED_ERROR.median);
  });
});

describe('once usage is known', () => {
  /** The errors of a growing conversation, in which the API reports `truth` of each cold estimate. */
  async function errors(fieldsByTurn, truth) {
    const exchanges = [];
    const messages = [];
    for (const [turn, fields] of fieldsByTurn.entries()) {
      messages.push(user(`${turn} ${PROSE.repeat(4)}`));
      const body = { model: OLDER, messages: [...messages], ...fields };
      const content = [{ type: 'text', text: `Noted ${turn}` }];
      const usage = { input_tokens: Math.round(truth(await count(body), turn)) };
      exchanges.push({ body, response: { content, stop_reason: 'end_turn', usage } });
      messages.push(assistant(content));
    }
    const [{ asSent }] = await sortIntoSessions(tempFolder(), exchanges);
    expect(asSent).toHaveLength(fieldsByTurn.length);
    return asSent.map(({ inputTokens, turn }) => Math.abs(inputTokens - turn.reply.usage.input));
  }

  it('new text is corrected by ratio', async () => {
    const missed = await errors(Array(6).fill({}), (cold) => 1.25 * cold);
    expect(missed[1]).toBeGreaterThan(500);
    expect(missed[5]).toBeLessThan(missed[1] / 8);
  });

  it('a constant error is not taken for a ratio', async () => {
    expect(await errors(Array(4).fill({}), (cold) => cold + 900)).toEqual([900, 0, 0, 0]);
  });

  it('a change of tokenizer is not learnt as an error', async () => {
    expect(await errors([{}, {}, { model: NEWER }, { model: NEWER }, {}], (cold) => cold)).toEqual([
      0, 0, 0, 0, 0,
    ]);
  });

  it('a turn with unseen input does not spoil the next', async () => {
    const searching = { tools: [{ type: 'web_search_20250305', name: 'web_search' }] };
    const truth = (cold, turn) => cold + (turn === 1 ? 40_000 : 0);
    expect(await errors([{}, searching, {}, {}], truth)).toEqual([0, 40_000, 0, 0]);
  });
});

describe('an export without text', () => {
  it('keeps the tokens of any text', () => {
    const unit = fc.constantFrom('a', 'B', '1', ' ', '"', '.', '~', '\n', '\0', 'é', '😀', '\ud800', 'word ');
    fc.assert(
      fc.property(fc.string({ unit, size: 'medium' }), (text) => {
        expect(textTokens(filler(text))).toBe(textTokens(text));
      }),
      { seed: 7, numRuns: 1000 },
    );
  });

  it.each([
    { tools: DEFERRED, messages: LOADING, tool_choice: { type: 'tool', name: 'CANARY' } },
    {
      output_config: { format: { ...FORMAT, CANARY: 1 } },
      thinking: { type: 'enabled', budget_tokens: 1024 },
    },
    { messages: FINISHED, context_management: KEEP_ALL },
  ])('keeps what the options add (%#)', async (fields) => {
    const { conversation, model, asSent } = await previewOf(fields);
    const events = withoutText(conversation.events);
    expect(JSON.stringify(events)).not.toMatch(/CANARY|cat sat/);
    expect(new Preview(new Conversation(events), model).asSent.at(-1).inputTokens).toBe(
      asSent.at(-1).inputTokens,
    );
  });
});
