import { expect, it, onTestFinished, vi } from 'vitest';
import { budgetFetch } from '#shared/budget/library';
import { body, screenshot } from '../../support/agents/other-logs';
import { keepsLooking, runPlainAgent } from '../../support/agents/plain-agent';
import { imagesIn, startFakeApi } from '../../support/fake-api';

async function startApi(script) {
  const api = await startFakeApi({ script });
  onTestFinished(() => api.close());
  return api;
}

it('holds an agent on the SDK to N, on a model that binds thinking, with its cache read', async () => {
  const api = await startApi(keepsLooking);
  const usages = await runPlainAgent({
    turns: 8,
    baseURL: api.url,
    apiKey: api.key,
    picture: screenshot,
    fetch: budgetFetch({ keep: 2 }),
  });
  expect(api.received.map(({ status }) => status)).toEqual(Array(8).fill(200));
  expect(api.received.map(({ body }) => imagesIn(body).length)).toEqual([0, 1, 2, 2, 2, 2, 2, 2]);
  const reads = usages.slice(4).map((usage) => usage.cache_read_input_tokens);
  expect(new Set(reads).size).toBe(reads.length);
  expect(reads).toEqual(reads.toSorted((a, b) => a - b));
});

it('sends the original once when its own version is refused, and says so', async () => {
  const refusal = { error: { status: 400, type: 'invalid_request_error', message: 'No' } };
  const api = await startApi([refusal, refusal, refusal]);
  const onWarning = vi.fn();
  const text = JSON.stringify({ ...body(4), model: 'claude-sonnet-4-6' }, null, 1);
  const headers = {
    'x-api-key': api.key,
    'anthropic-version': '2026-10-21',
    'content-type': 'application/json',
  };
  const request = new Request(`${api.url}/v1/messages`, { method: 'POST', headers, body: text });
  expect((await budgetFetch({ keep: 1, onWarning })(request)).status).toBe(400);
  expect(api.received.map(({ body }) => imagesIn(body).length)).toEqual([1, 2]);
  expect(api.received[1].raw).toBe(text);
  expect(onWarning.mock.calls).toEqual([[expect.stringContaining('refused')]]);
});

it.each([
  ['a body that is not JSON', '/v1/messages', { body: '{"messages": [' }, 1],
  [
    'a signed body',
    '/v1/messages',
    { body: JSON.stringify(body(4)), headers: { authorization: 'AWS4-HMAC-SHA256 x' } },
    1,
  ],
  ['a call that is not to a model', '/v1/messages/count_tokens', { body: JSON.stringify(body(4)) }, 0],
])('leaves %s alone', async (_, path, init, warnings) => {
  const api = await startApi([]);
  const [send, onWarning] = [vi.fn(fetch), vi.fn()];
  await budgetFetch({ keep: 0, onWarning }, send)(api.url + path, { method: 'POST', ...init });
  expect(send.mock.calls).toEqual([[api.url + path, { method: 'POST', ...init }]]);
  expect(onWarning).toHaveBeenCalledTimes(warnings);
});

/** What the library sends for each of these bodies. */
async function sentFor(texts, options) {
  const send = vi.fn(async () => new Response());
  const within = budgetFetch(options, send);
  for (const body of texts) await within('/v1/responses', { method: 'POST', body });
  return send.mock.calls.map(([, init]) => init.body);
}

it('says once that N is no ceiling where the server keeps the history', async () => {
  const onWarning = vi.fn();
  const text = JSON.stringify({ model: 'gpt-5', previous_response_id: 'resp_1', input: [] });
  await sentFor([text, text], { keep: 1, onWarning });
  expect(onWarning.mock.calls).toEqual([[expect.stringMatching(/no ceiling.*previous_response_id/)]]);
});

it.each(['9007199254740993', '-10000000000000001', '1000000000000000000001', '3.14159265358979323846'])(
  'keeps every digit of %s',
  async (number) => {
    const text = `{"input":[{"unknown":[null,${number}],"words":"id: ${number}"}]}`;
    expect(await sentFor([`${text}\n`], { keep: 1 })).toEqual([text]);
  },
);
