import { statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { StoredSession } from '../../../electron/service/stored/stored-session';
import { rewriteRequest } from '../../../shared/budget/request';
import { countOf } from '../../../shared/budget/selection';
import { DEFAULT_BUDGET } from '../../../shared/log/options';
import { planTurn } from '../../../shared/plan/plan';
import { answeringServer, proxyWith, screenshot, sendJson } from './rig';

// Rule 1 for another agent: a what-if of a recorded turn is what the proxy sends at that budget.

const budgets = fc.record({
  keep: fc.constantFrom(0, 1, 2, 3, 5, 'all'),
  batch: fc.integer({ min: 1, max: 3 }),
  pins: fc.constantFrom(undefined, [1], [2, 4]),
});

const agents = fc.record({
  model: fc.constantFrom('claude-haiku-4-5', 'claude-sonnet-5-5'),
  thinking: fc.constantFrom(undefined, { type: 'adaptive' }, { type: 'enabled', budget_tokens: 1024 }),
  system: fc.constantFrom('none', 'string', 'marked'),
  marks: fc.constantFrom('none', 'tail', 'last three', 'top'),
  mark: fc.constantFrom({ type: 'ephemeral' }, { type: 'ephemeral', ttl: '1h' }),
  prunes: fc.constantFrom('nothing', 'nothing', 'with a note', 'silently', 'whole steps'),
  steps: fc.array(
    fc.record({ images: fc.integer({ min: 0, max: 2 }), how: fc.constantFrom('tool', 'toolset', 'message') }),
    { minLength: 3, maxLength: 12 },
  ),
});

function replyOf({ how }, index) {
  const call = { type: 'tool_use', id: `t${index}`, name: 'look', input: {} };
  return [
    { type: 'thinking', thinking: 'Hm', signature: `s${index}` },
    { type: 'text', text: `Step ${index}` },
    ...(how === 'message' ? [] : [how === 'tool' ? call : { ...call, toolset_name: 'computer' }]),
  ];
}

function requestOf(agent, turn) {
  const { model, thinking, system, marks, mark, prunes } = agent;
  const steps = agent.steps.slice(0, turn).map((step, index) => {
    const isOld = index < turn - 4 && prunes !== 'nothing';
    const shots = Array.from({ length: step.images }, (_, each) => screenshot(2 * index + each + 1));
    const notes =
      prunes === 'with a note' ? shots.map(() => ({ type: 'text', text: '[screenshot removed]' })) : [];
    const parts = [{ type: 'text', text: `Seen ${index}` }, ...(isOld ? notes : shots)];
    const plain = step.images === 0 ? parts[0].text : parts;
    const content =
      step.how === 'message' ? plain : [{ type: 'tool_result', tool_use_id: `t${index}`, content: plain }];
    const messages = [
      { role: 'assistant', content: replyOf(step, index) },
      { role: 'user', content },
    ];
    return isOld && prunes === 'whole steps' ? [] : messages;
  });
  const messages = [{ role: 'user', content: 'Look around' }, ...steps.flat()];
  const lists = messages.filter(({ role, content }) => role === 'user' && Array.isArray(content));
  const marked = { tail: lists.slice(-1), 'last three': lists.slice(-3) }[marks] ?? [];
  for (const { content } of marked) content.at(-1).cache_control = mark;
  return {
    model,
    max_tokens: 2000,
    thinking,
    system: { string: 'Be brief', marked: [{ type: 'text', text: 'Be brief', cache_control: mark }] }[system],
    cache_control: marks === 'top' ? mark : undefined,
    messages,
  };
}

async function record(path, budget, bodies, replies) {
  const upstream = await answeringServer((response, count) => sendJson(response, replies[count - 1]));
  const proxy = await proxyWith(budget, upstream.url);
  const asked = bodies.map((body) => JSON.stringify(body));
  for (const text of asked) await proxy.send({ path, headers: { 'x-afterimage-session': 'one' } }, text);
  await proxy.close();
  expect(proxy.problems).toEqual([]);
  const stored = await StoredSession.read(join(proxy.home.sessions, proxy.sessions[0]), {});
  return { stored, asked, went: upstream.seen.map(({ body }) => String(body)) };
}

async function checkPreviews(path, applied, other, bodies, replies) {
  const { stored, asked, went } = await record(path, applied, bodies, replies);
  const { conversation, model } = stored;
  expect(conversation.turns).toHaveLength(asked.length);
  for (const [index, turn] of conversation.turns.entries()) {
    expect(JSON.stringify((await stored.rebuild(turn)).body)).toBe(went[index]);
    expect(JSON.stringify((await stored.asAsked(turn)).body)).toBe(asked[index]);
    const { sent, marks, bytes, foreign } = turn.request;
    expect(planTurn(conversation, turn, { ...DEFAULT_BUDGET, ...applied }, model)).toMatchObject({
      sent,
      marks,
      bytes,
      style: { marksPreamble: foreign.marksPreamble, hourMarks: foreign.hourMarks ?? [] },
    });

    const budget = { ...DEFAULT_BUDGET, ...other };
    const ours = rewriteRequest({ url: path, header: () => null, text: asked[index] }, other);
    const plan = planTurn(conversation, turn, budget, model);
    expect(JSON.stringify((await stored.rebuild(turn, budget)).body)).toBe(ours.text);
    expect([countOf(plan.sent), plan.bytes]).toEqual([ours.sent.length, ours.text.length]);
  }
}

const usage = { input_tokens: 9, output_tokens: 3 };

function exchangesOf(agent) {
  const replies = agent.steps.map((step, index) => {
    return {
      type: 'message',
      role: 'assistant',
      content: replyOf(step, index),
      stop_reason: 'end_turn',
      usage,
    };
  });
  return [agent.steps.map((_, turn) => requestOf(agent, turn)), replies];
}

test("a what-if of Claude's requests is what the proxy sends", { timeout: 200_000 }, async () => {
  await fc.assert(
    fc.asyncProperty(agents, budgets, budgets, (agent, applied, other) =>
      checkPreviews('/v1/messages', applied, other, ...exchangesOf(agent)),
    ),
    { numRuns: 10, seed: 14, endOnFailure: true },
  );
});

const dataUrl = (number) => `data:image/png;base64,${screenshot(number).source.data}`;
const OTHER_APIS = {
  '/v1/chat/completions': {
    body: (messages) => ({ model: 'gpt-5', messages }),
    user: (number) => ({
      role: 'user',
      content: [{ type: 'image_url', image_url: { url: dataUrl(number) } }],
    }),
    model: (text) => ({ role: 'assistant', content: text }),
    reply: (message) => ({ object: 'chat.completion', choices: [{ message, finish_reason: 'stop' }] }),
  },
  '/v1/responses': {
    body: (input) => ({ model: 'gpt-5', input }),
    user: (number) => ({ role: 'user', content: [{ type: 'input_image', image_url: dataUrl(number) }] }),
    model: (text) => ({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] }),
    reply: (message) => ({ object: 'response', output: [message] }),
  },
  '/v1beta/models/gemini-2.5-pro:generateContent': {
    body: (contents) => ({ contents }),
    user: (number) => ({
      role: 'user',
      parts: [{ inlineData: { mimeType: 'image/png', data: screenshot(number).source.data } }],
    }),
    model: (text) => ({ role: 'model', parts: [{ text }] }),
    reply: (content) => ({ candidates: [{ content, finishReason: 'STOP' }] }),
  },
  '/model/anthropic.claude-haiku-4-5/converse': {
    body: (messages) => ({ messages }),
    user: (number) => ({
      role: 'user',
      content: [{ image: { format: 'png', source: { bytes: screenshot(number).source.data } } }],
    }),
    model: (text) => ({ role: 'assistant', content: [{ text }] }),
    reply: (message) => ({ output: { message }, stopReason: 'end_turn' }),
  },
};

test.each(Object.entries(OTHER_APIS))('so is one at %s', async (path, { body, user, model, reply }) => {
  const turns = [1, 2, 3, 4, 5];
  const messages = turns.flatMap((turn) => [user(turn), model(`Step ${turn}`)]);
  const bodies = turns.map((turn) => body(messages.slice(0, 2 * turn - 1)));
  const replies = turns.map((turn) => reply(model(`Step ${turn}`)));
  await checkPreviews(path, { keep: 2, pins: [1] }, { keep: 3, batch: 2 }, bodies, replies);
});

test('both versions of every request take linear room', async () => {
  const sizeAfter = async (length) => {
    const steps = Array.from({ length }, () => ({ images: 1, how: 'tool' }));
    const agent = { model: 'claude-sonnet-5-5', prunes: 'nothing', steps };
    const { stored } = await record('/v1/messages', { keep: 3 }, ...exchangesOf(agent));
    return (
      statSync(join(stored.folder, 'bodies.jsonl')).size + statSync(join(stored.folder, 'events.jsonl')).size
    );
  };
  expect((await sizeAfter(60)) / (await sizeAfter(20))).toBeLessThan(3.3);
});
