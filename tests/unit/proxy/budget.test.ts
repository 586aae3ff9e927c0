import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { commandReadOnly } from '../../../electron/service/session/read-only';
import { StoredSession } from '../../../electron/service/stored/stored-session';
import { findHome } from '../../../electron/store/home';
import { MAX_BODY_BYTES } from '../../../electron/traffic/encodings';
import { applyBudget } from '../../../shared/budget/library';
import { BINDING_BETA } from '../../../shared/budget/thinking';
import { Preview } from '../../../shared/forecast/preview';
import { describeSavings, savingsOf } from '../../../shared/forecast/savings';
import { keepsLooking, runPlainAgent, screen } from '../../support/agents/plain-agent';
import { useFakeApi } from '../../support/journal';
import { tempFolder } from '../../support/temp';
import {
  answeringServer,
  messageOf,
  ofType,
  proxyTo,
  proxyWith,
  QUESTION,
  rawServer,
  screenshot,
  sendJson,
  turnsIn,
} from './rig';

const SLOW = { timeout: 20_000 };

/** The request of an agent that has taken so many screenshots, and sends them all. */
function bodyWith(images, task = 'Look', model = QUESTION.model) {
  const steps = Array.from({ length: images }, (_, step) => [
    {
      role: 'assistant',
      content: [
        ...(model === QUESTION.model ? [] : [{ type: 'thinking', thinking: 'Hm', signature: `s${step}` }]),
        { type: 'text', text: `${task} ${step + 1}` },
      ],
    },
    { role: 'user', content: [screenshot(step + 1)] },
  ]);
  return { ...QUESTION, model, messages: [{ role: 'user', content: task }, ...steps.flat()] };
}

/** Answers as `bodyWith` expects. */
async function agreeingServer() {
  const upstream = await answeringServer((response) => {
    const { messages } = JSON.parse(upstream.seen.at(-1).body);
    sendJson(response, messageOf(`${messages[0].content} ${(messages.length + 1) / 2}`));
  });
  return upstream;
}

const imagesIn = ({ body }) => String(body).split('"type":"image"').length - 1;
const read = (proxy, index = 0) => StoredSession.read(join(proxy.home.sessions, proxy.sessions[index]), {});
const slide = (proxy, index, command) =>
  commandReadOnly(
    join(proxy.home.sessions, proxy.sessions[index]),
    { origin: { via: 'proxy' } },
    { type: 'budget', budget: {}, ...command },
  );

test.each([
  ['with a length', {}, (text) => text],
  ['in chunks', { 'transfer-encoding': 'chunked' }, (text) => text],
  ['compressed', { 'content-encoding': 'gzip' }, gzipSync],
  ['with a BOM', {}, (text) => `\uFEFF${text}`],
  ['with Expect', { expect: '100-continue' }, (text) => text],
])('a body sent %s goes out as the library would write it', async (_, headers, encode) => {
  const upstream = await answeringServer();
  const proxy = await proxyWith({ keep: 2, pins: [1] }, upstream.url);
  const asked = { ...bodyWith(4, 'Löök \\→ 画面😀\u2028\uFEFF', 'claude-sonnet-5-5'), unknown: { field: 1 } };
  await proxy.send({ headers: { ...headers, 'anthropic-beta': 'own' } }, encode(JSON.stringify(asked)));

  const [seen] = upstream.seen;
  expect(String(seen.body)).toBe(JSON.stringify(applyBudget(asked, { keep: 2, pins: 'first' }).body));
  expect(seen.headers).toMatchObject({
    'content-length': String(seen.body.length),
    'anthropic-beta': `own,${BINDING_BETA}`,
  });
  expect(Object.keys(seen.headers).join()).not.toMatch(/encoding|expect/);
  expect(proxy.problems).toEqual([]);
});

test('a reply streams under a budget, and a client that hangs up is gone for the upstream', async () => {
  const upstream = await rawServer((_, response) => response.write('first'));
  const proxy = await proxyWith({ keep: 1 }, upstream.url);
  const abandoned = proxy.open({ headers: { 'content-length': 1000 } }).on('error', () => {});
  abandoned.write('{"messages"', () => abandoned.destroy());

  const arrival = once(upstream.server, 'request');
  const request = proxy.open().end(JSON.stringify(bodyWith(2)));
  const [answer] = await once(request, 'response');
  expect(String(await once(answer, 'data'))).toBe('first');
  const [, response] = await arrival;
  request.destroy();
  await once(response, 'close');
  expect(response.writableFinished).toBe(false);
});

test.each([
  ['is not JSON', {}, () => Buffer.from('{"messages":')],
  ['is not UTF-8', {}, () => Buffer.from(JSON.stringify(bodyWith(2, 'é')), 'latin1')],
  ['is not valid gzip', { 'content-encoding': 'gzip' }, () => Buffer.from('plain')],
  [
    'is signed for AWS',
    { authorization: 'AWS4-HMAC-SHA256 a' },
    () => Buffer.from(JSON.stringify(bodyWith(2))),
  ],
  ['is over 64 MB', {}, () => Buffer.alloc(MAX_BODY_BYTES + 2 ** 20, 'ab')],
])('a body that %s goes on untouched, with a warning in the session too', async (why, headers, make) => {
  const upstream = await answeringServer();
  const proxy = await proxyWith({ keep: 1 }, upstream.url);
  const body = make();
  await proxy.send();
  expect((await proxy.send({ headers }, body)).statusCode).toBe(200);

  expect(upstream.seen[1].body.equals(body)).toBe(true);
  const warning = `A request went out with all its images, because its body ${why}.`;
  expect(proxy.problems).toContain(warning);
  expect(ofType((await proxy.recorded()).flat(), 'notice')).toMatchObject([{ text: warning }]);
});

test.each([200, 400])('after a refusal the original goes once, and its %i is the answer', async (status) => {
  const refusal = { type: 'error', error: { type: 'invalid_request_error', message: 'No marks here.' } };
  const upstream = await answeringServer((response, count) =>
    count === 1 || status === 400 ? sendJson(response, refusal, 400) : sendJson(response, messageOf('Hi')),
  );
  const proxy = await proxyWith({ keep: 1 }, upstream.url);
  const body = gzipSync(JSON.stringify(bodyWith(3)));
  expect((await proxy.send({ headers: { 'content-encoding': 'gzip' } }, body)).statusCode).toBe(status);

  expect(upstream.seen).toHaveLength(2);
  expect(upstream.seen[1]).toMatchObject({ body, headers: { 'content-encoding': 'gzip' } });
  const [events, ...others] = await proxy.recorded();
  expect(others).toEqual([]);
  expect(turnsIn(events).slice(-4, -1)).toEqual(['request', 'request_failed', 'request']);
  const [ours, original] = ofType(events, 'request').slice(-2);
  expect(ours).toMatchObject({ sent: [[3, 3]], asked: { sent: [[1, 3]] } });
  expect(original).toMatchObject({ sent: [[1, 3]], untouched: expect.stringContaining('refused') });
  expect(proxy.problems).toEqual([expect.stringContaining('status 400')]);
});

test('N holds when nothing can be recorded', async () => {
  const upstream = await answeringServer();
  const home = findHome(tempFolder());
  mkdirSync(home.root, { recursive: true });
  writeFileSync(home.sessions, 'in the way');
  const proxy = await proxyTo(upstream.url, home, { budget: { keep: 2 } });
  for (const images of [3, 4]) await proxy.send({}, JSON.stringify(bodyWith(images)));
  await proxy.close();
  expect(upstream.seen.map(imagesIn)).toEqual([2, 2]);
  expect(proxy.problems[0]).toMatch(/not recorded/);
});

test('it says once that N is no ceiling for a thread on the server', async () => {
  const upstream = await answeringServer();
  const proxy = await proxyWith({ keep: 2 }, upstream.url);
  const body = JSON.stringify({ model: 'gpt-5', input: 'More', previous_response_id: 'resp_1' });
  await proxy.send({ path: '/v1/responses' }, body);
  await proxy.send({ path: '/v1/responses' }, body);
  const said = (texts) => texts.filter((text) => /no ceiling.*previous_response_id/.test(text));
  expect(said(ofType((await proxy.recorded())[0], 'notice').map(({ text }) => text))).toHaveLength(1);
  expect(said(proxy.problems)).toHaveLength(1);
});

test('a slider steers its own conversation and new ones, and can let go again', async () => {
  const upstream = await agreeingServer();
  const proxy = await proxyTo(upstream.url);
  const send = async (images, task) => {
    await proxy.send({}, JSON.stringify(bodyWith(images, task)));
    return imagesIn(upstream.seen.at(-1));
  };
  await send(3, 'A');
  await send(3, 'B');
  await vi.waitFor(async () => expect(ofType((await proxy.logs())[1] ?? [], 'reply')).toHaveLength(4), SLOW);

  await slide(proxy, 0, { budget: { keep: 2 } });
  await slide(proxy, 0, { budget: { keep: 2 } });
  expect([await send(4, 'A'), await send(4, 'B'), await send(4, 'C')]).toEqual([2, 4, 2]);
  await slide(proxy, 0, { off: true });
  expect([await send(5, 'C'), await send(5, 'A')]).toEqual([2, 5]);
  expect(String(upstream.seen.at(-1).body)).toBe(JSON.stringify(bodyWith(5, 'A')));

  const budgets = (await proxy.recorded()).map((events) =>
    ofType(events, 'budget').map(({ budget, off }) => (off ? 'off' : budget.keep)),
  );
  expect(budgets).toEqual([[2, 'off'], [], [2]]);
  await expect(slide(proxy, 0, { budget: { keep: 1 } })).rejects.toThrow(/no longer being recorded/);
});

test('a model that binds its thinking refuses nothing, however the slider moves', async () => {
  const api = await useFakeApi({ script: keepsLooking });
  const proxy = await proxyTo(api.url);
  const moves = { 3: { budget: { keep: 1 } }, 6: { budget: { keep: 'all' } }, 8: { off: true } };
  let turn = 0;
  const steered = async (...request) => {
    const move = moves[++turn];
    if (move) await vi.waitFor(() => expect(proxy.sessions).toHaveLength(1), SLOW);
    if (move) await slide(proxy, 0, move);
    return fetch(...request);
  };
  const picture = (number) => screen(number, 64, 40);
  await runPlainAgent({ turns: 9, baseURL: proxy.url, apiKey: api.key, fetch: steered, picture });
  const [events] = await proxy.recorded();
  expect(proxy.problems).toEqual([]);
  expect(ofType(events, 'request').map(({ sent }) => sent.join())).toEqual([
    '',
    '1,1',
    '2,2',
    '3,3',
    '4,4',
    '1,5',
    '1,6',
    '1,7',
    '1,8',
  ]);
});

test.each([
  [12, (body) => body, /That saved about/],
  [7, (body) => ({ ...body, cache_control: { type: 'ephemeral' } }), /has cost about \S+ more/],
])(
  'the saving over %i turns is what the same run costs without the proxy, less this one',
  async (turns, prepare, words) => {
    const run = async (budget) => {
      const api = await useFakeApi({ script: keepsLooking });
      const proxy = await proxyWith(budget, api.url);
      await runPlainAgent({ turns, prepare, baseURL: proxy.url, apiKey: api.key });
      await proxy.close();
      const { conversation, model } = await read(proxy);
      return new Preview(conversation, model);
    };
    const [plain, budgeted] = [await run(), await run({ keep: 3 })];
    expect(savingsOf(plain)).toBeUndefined();
    const savings = savingsOf(budgeted);
    expect(savings.sent.cost).toBeCloseTo(budgeted.total(), 9);
    expect(Math.abs(savings.asked.cost / plain.total() - 1)).toBeLessThan(0.03);
    expect(savings.asked.bytes).toBeCloseTo(
      plain.asSent.reduce((sum, { bytes }) => sum + bytes, 0),
      -3,
    );
    expect(savings.turns.at(-1)).toMatchObject({
      asked: { images: turns - 1 },
      sent: { images: 3 },
      soFar: savings.saved,
    });
    expect(describeSavings(savings)).toMatch(words);
  },
);

test('without a price, the saving is given in tokens alone', async () => {
  const proxy = await proxyWith({ keep: 1 }, (await answeringServer()).url);
  await proxy.send({}, JSON.stringify({ ...bodyWith(3), model: 'claude-unheard-of' }));
  await proxy.close();
  const { conversation, model } = await read(proxy);
  const savings = savingsOf(new Preview(conversation, model));
  expect(savings.saved).toMatchObject({ images: 2, cost: null });
  expect(describeSavings(savings)).toMatch(/price that is not known/);
});
