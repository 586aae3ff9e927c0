import { createOpenAI } from '@ai-sdk/openai';
import { GoogleGenAI } from '@google/genai';
import OpenAI from 'openai';
import { describe, expect, onTestFinished, test } from 'vitest';
import { countOf, spellOut } from '#shared/budget/selection';
import { findingOf } from '#shared/findings/finding';
import { Preview } from '#shared/forecast/preview';
import { Conversation } from '#shared/log/conversation';
import { DEFAULT_BUDGET } from '#shared/log/options';
import { totalInput } from '#shared/models/cost';
import { modelOf } from '#shared/models/models';
import { greyPng } from '../../../electron/traffic/sorting/picture-store';
import { runVercelAgent } from '../../support/agents/vercel-agent';
import { call, computer, startFakeGemini, startFakeOpenAi } from '../../support/fake-api';
import { answeringServer, proxyTo, repliesIn } from './rig';

const TURNS = 6;
const TASK = 'Tidy the desktop.';
const picture = (number) => greyPng({ width: 1280 - number, height: 800 });
const base64 = (number) => picture(number).toString('base64');
const dataUrl = (number) => `data:image/png;base64,${base64(number)}`;

// Each agent sends every screenshot, and streams every other turn.

async function responsesAgent(url, apiKey) {
  const { responses } = new OpenAI({ baseURL: `${url}/v1`, apiKey, maxRetries: 0 });
  const input = [{ role: 'user', content: TASK }];
  for (let turn = 1; turn <= TURNS; turn++) {
    const body = { model: 'gpt-5', input };
    const { output } = await (turn % 2 ? responses.create(body) : responses.stream(body).finalResponse());
    const screenshot = { type: 'computer_screenshot', image_url: dataUrl(turn) };
    input.push(...output, {
      type: 'computer_call_output',
      call_id: output.at(-1).call_id,
      output: screenshot,
    });
  }
}

async function chatAgent(url, apiKey) {
  const { completions } = new OpenAI({ baseURL: `${url}/v1`, apiKey, maxRetries: 0 }).chat;
  const messages = [{ role: 'user', content: TASK }];
  for (let turn = 1; turn <= TURNS; turn++) {
    const body = { model: 'gpt-5', messages };
    const streamed = () => completions.stream({ ...body, stream_options: { include_usage: true } });
    const { choices } = await (turn % 2 ? completions.create(body) : streamed().finalChatCompletion());
    const [{ message }] = choices;
    messages.push(
      message,
      { role: 'tool', tool_call_id: message.tool_calls[0].id, content: 'Taken.' },
      { role: 'user', content: [{ type: 'image_url', image_url: { url: dataUrl(turn) } }] },
    );
  }
}

async function geminiAgent(baseUrl, apiKey) {
  const { chats } = new GoogleGenAI({ apiKey, vertexai: false, httpOptions: { baseUrl } });
  const chat = chats.create({ model: 'gemini-3-flash-preview' });
  let message = TASK;
  for (let turn = 1; turn <= TURNS; turn++) {
    if (turn % 2) await chat.sendMessage({ message });
    else for await (const _chunk of await chat.sendMessageStream({ message }));
    const parts = [{ inlineData: { mimeType: 'image/png', data: base64(turn) } }];
    message = { functionResponse: { name: 'screenshot', response: { url: 'about:blank' }, parts } };
  }
}

function vercelAgent(url, apiKey) {
  const openai = createOpenAI({ baseURL: `${url}/v1`, apiKey });
  return runVercelAgent({ turns: TURNS, model: 'gpt-5', picture, anthropic: openai });
}

const GPT_5 = { input: 1.25, cached: 0.125, output: 10 };
const step = { thinking: 'Hmm.', text: 'Looking again.', calls: [call('screenshot')] };
const AGENTS = [
  ['Responses', responsesAgent, startFakeOpenAi, { ...step, calls: [computer('screenshot')] }, GPT_5, 84],
  ['chat', chatAgent, startFakeOpenAi, step, GPT_5, 20],
  ['Vercel', vercelAgent, startFakeOpenAi, { calls: step.calls }, GPT_5, 20],
  ['Gemini', geminiAgent, startFakeGemini, step, { input: 0.5, cached: 0.05, output: 3 }, 84],
];

async function record(agent, start, reply, options = {}) {
  const api = await start(() => reply);
  onTestFinished(api.close);
  const proxy = await proxyTo(api.url, undefined, options);
  await agent(proxy.url, api.key);
  const logs = await proxy.recorded();
  expect(proxy.problems).toEqual([]);
  expect(logs).toHaveLength(1);
  expect(proxy.everythingStored()).not.toContain(api.key);
  const conversation = new Conversation(logs[0]);
  return { api, logs, preview: new Preview(conversation, modelOf(conversation.next.envelope.setup)) };
}

describe.each(AGENTS)("%s's own client", (_name, agent, start, reply, price, output) => {
  test("is recorded, counted and priced by its maker's rules", async () => {
    const { api, preview } = await record(agent, start, reply);
    const usages = api.received.map(({ usage }) => usage);
    expect(preview.asSent.map(({ sent }) => countOf(sent))).toEqual([0, 1, 2, 3, 4, 5]);
    expect(preview.asSent.map(({ editedAt }) => editedAt)).toEqual(Array(TURNS).fill(undefined));
    expect(preview.asSent.map(({ turn }) => totalInput(turn.reply.usage))).toEqual(
      usages.map(({ prompt }) => prompt),
    );

    const dollars = ({ prompt, cached }) =>
      ((prompt - cached) * price.input + cached * price.cached + output * price.output) / 1e6;
    expect(preview.total()).toBeCloseTo(
      usages.reduce((sum, usage) => sum + dollars(usage), 0),
      9,
    );
    const [last, reported] = [preview.asSent.at(-1), usages.at(-1)];
    expect(last.inputTokens / reported.prompt).toBeCloseTo(1, 1);
    expect(last.usage.cacheRead / reported.cached).toBeCloseTo(1, 1);

    const rows = preview.whatIf({ ...DEFAULT_BUDGET, keep: 2 });
    expect(
      rows.filter(({ marks, style, usage }) => marks.length || style.marksPreamble || usage.cacheWrite),
    ).toEqual([]);
    expect(JSON.stringify(findingOf(preview))).not.toMatch(/ marks|Claude/);
  });

  test('is held to N, and its record shows what went out', async () => {
    const { api, preview } = await record(agent, start, reply, { budget: { keep: 2 } });
    const newest = [[], [1], [1, 2], [2, 3], [3, 4], [4, 5]];
    expect(api.received.map(({ images }) => images)).toEqual(newest.map((numbers) => numbers.map(base64)));
    expect(preview.asSent.map(({ sent }) => spellOut(sent))).toEqual(newest);
    expect(preview.conversation.history.images).toHaveLength(TURNS - 1);
    expect(preview.asSent.map(({ bytes }) => bytes)).toEqual(api.received.map(({ raw }) => raw.length));
    expect(preview.asSent.at(-1).inputTokens / api.received.at(-1).usage.prompt).toBeCloseTo(1, 1);
  });
});

test("Gemini's stream is read as a JSON array too, and a key in the address is not stored", async () => {
  const agent = (url, key) =>
    fetch(`${url}/v1beta/models/gemini-2.5-pro:streamGenerateContent?key=${key}`, {
      method: 'POST',
      body: JSON.stringify({ contents: [{ parts: [{ text: `My key is ${key}.` }] }] }),
    }).then((response) => response.json());
  const { logs, preview } = await record(agent, startFakeGemini, { text: 'Keep it to yourself.' });
  expect(repliesIn(logs[0])).toEqual(['Keep it to yourself.']);
  expect(preview.model).toMatchObject({ id: 'gemini-2.5-pro', maker: 'google' });
});

test('a chat stream with no usage has an estimated cost', async () => {
  const agent = (url, apiKey) =>
    new OpenAI({ baseURL: `${url}/v1`, apiKey }).chat.completions
      .stream({ model: 'gpt-4o', messages: [{ role: 'user', content: TASK }] })
      .finalChatCompletion();
  const { logs, preview } = await record(agent, startFakeOpenAi, { text: 'It is tidy.' });
  expect(repliesIn(logs[0])).toEqual(['It is tidy.']);
  expect(preview.isReported).toBe(false);
  expect(preview.total()).toBeGreaterThan(0);
});

test('model calls that pass unrecorded are told once for each kind, and counted', async () => {
  const upstream = await answeringServer();
  const proxy = await proxyTo(upstream.url);
  const paths = ['completions', 'completions', 'completions', 'embeddings', 'messages/count_tokens'];
  for (const path of paths) await proxy.send({ path: `/v1/${path}` });
  await proxy.send({ path: '/v1/files' }, '{"purpose":"batch"}');
  await proxy.recorded();
  expect(proxy.problems).toEqual([
    'A model call passed unrecorded, with no budget applied: legacy completions.',
    'A model call passed unrecorded, with no budget applied: POST …/embeddings.',
    '3 model calls passed unrecorded in all: legacy completions.',
  ]);
  expect(upstream.seen).toHaveLength(6);
});

const post = (api, path, body) =>
  fetch(api.url + path, {
    method: 'POST',
    headers: { authorization: `Bearer ${api.key}`, 'x-goog-api-key': api.key },
    body: JSON.stringify({ model: 'gpt-5', ...body }),
  }).then((response) => response.json());
const looks = { type: 'computer_call', call_id: 'c', action: { type: 'screenshot' } };
const GEMINI = '/v1beta/models/gemini-3-flash-preview:generateContent';

test.each([
  [/No tool output/, startFakeOpenAi, '/v1/responses', { input: [looks] }],
  [
    /computer_screenshot/,
    startFakeOpenAi,
    '/v1/responses',
    { input: [looks, { ...looks, type: 'computer_call_output', output: 'Gone' }] },
  ],
  [
    /following item/,
    startFakeOpenAi,
    '/v1/responses',
    { input: [{ type: 'reasoning' }, { role: 'user', content: 'Hi' }] },
  ],
  [/cache_control/, startFakeOpenAi, '/v1/responses', { input: 'Hi', cache_control: {} }],
  [
    /No tool call/,
    startFakeOpenAi,
    '/v1/chat/completions',
    { messages: [{ role: 'tool', tool_call_id: 'c' }] },
  ],
  [/number of function/, startFakeGemini, GEMINI, { contents: [{ parts: [{ functionResponse: {} }] }] }],
  [/cache_control/, startFakeGemini, GEMINI, { contents: [{ parts: [{ text: 'Hi', cache_control: {} }] }] }],
])('the fake refuses with %s', async (message, start, path, body) => {
  const api = await start();
  onTestFinished(api.close);
  expect((await post(api, path, body)).error.message).toMatch(message);
});
