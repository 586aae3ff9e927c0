import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, it, onTestFinished, vi } from 'vitest';
import { budgetSnippet, proxyCommand } from '#shared/app/snippet';
import * as library from '#shared/budget/library';
import { DEFAULT_BUDGET } from '#shared/log/options';
import { listenOnLoopback } from '../../../electron/loopback';
import { runLangChainAgent } from '../../support/agents/langchain-agent';
import { body, screenshot } from '../../support/agents/other-logs';
import { runVercelAgent, takesScreenshots } from '../../support/agents/vercel-agent';
import { imagesIn, startFakeApi } from '../../support/fake-api';

const BUDGET = { keep: 2, pins: [1] };
const base64 = (number) => screenshot(number).toString('base64');

/** Runs the lines as they are, but for the form of their imports, and returns what they make. */
async function run(snippet) {
  const code = snippet
    .replace(/^import (\w+) from/gm, 'import { default: $1 } from')
    .replace(/^import (.*) from (.*);/gm, 'const $1 = await load($2);');
  const made = /const (\w+) = new|const (\w+) = create/.exec(code).slice(1).join('');
  const load = async (name) => (name === 'afterimage/budget' ? library : import(name));
  return new Function('load', `return (async () => { ${code}; return { made: ${made} }; })()`)(load);
}

function useEnvironment(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

async function startApi(path = '') {
  const api = await startFakeApi({ script: takesScreenshots });
  onTestFinished(() => api.close());
  useEnvironment({ ANTHROPIC_BASE_URL: api.url + path, ANTHROPIC_API_KEY: api.key });
  return api;
}

/** Which of the screenshots a body holds. */
const numbersIn = (text) => [1, 2, 3, 4, 5].filter((number) => text.includes(base64(number)));

function expectWithinBudget({ received }) {
  expect(received.map(({ error }) => error)).toEqual(Array(6).fill(undefined));
  expect(received.map(({ raw }) => numbersIn(raw))).toEqual([[], [1], [1, 2], [1, 3], [1, 4], [1, 5]]);
  expect(received.at(-1).usage.cache_read_input_tokens).toBeGreaterThan(0);
}

it("the lines for Anthropic's SDK hold a streamed request to the budget", async () => {
  const api = await startApi();
  const { made: client } = await run(budgetSnippet(BUDGET));
  await client.messages.stream({ ...body(5, { keep: 9 }), model: 'claude-sonnet-4-6' }).finalMessage();
  expect(imagesIn(api.received[0].body)).toHaveLength(2);
  expect(numbersIn(api.received[0].raw)).toEqual([1, 4]);
});

it("the lines for Vercel's SDK hold an agent to the budget", async () => {
  const api = await startApi('/v1');
  const { made: anthropic } = await run(budgetSnippet(BUDGET, 'vercel'));
  await runVercelAgent({ turns: 6, picture: screenshot, anthropic });
  expectWithinBudget(api);
});

it('the lines for LangChain hold an agent to the budget', async () => {
  const api = await startApi();
  const { made: model } = await run(budgetSnippet(BUDGET, 'langchain'));
  await runLangChainAgent(model, 6);
  expectWithinBudget(api);
});

it("the lines for OpenAI's SDK hold a request to the budget, and add no marks", async () => {
  const echo = createServer(async (request, response) => {
    response.setHeader('content-type', 'application/json').end(JSON.stringify(await json(request)));
  });
  onTestFinished(() => void echo.close().closeAllConnections());
  const port = await listenOnLoopback(echo, 0);
  useEnvironment({ OPENAI_BASE_URL: `http://127.0.0.1:${port}/v1`, OPENAI_API_KEY: 'key' });
  const { made: client } = await run(budgetSnippet(BUDGET, 'openai'));
  const messages = [1, 2, 3, 4].map((number) => ({
    role: 'user',
    content: [{ type: 'image_url', image_url: { url: `data:image/png;base64,${base64(number)}` } }],
  }));
  const sent = JSON.stringify(await client.chat.completions.create({ model: 'gpt-5', messages }));
  expect(numbersIn(sent)).toEqual([1, 4]);
  expect(sent).not.toContain('cache_control');
});

it.each([
  [DEFAULT_BUDGET, '--keep 3', '{ keep: 3 }'],
  [{ keep: 'all', batch: 4, pins: [1] }, '--keep all', "{ keep: 'all' }"],
  [{ keep: 0, batch: 4 }, '--keep 0', '{ keep: 0 }'],
  [
    { keep: 4, batch: 9, pins: [1] },
    '--keep 4 --batch 4 --pin first',
    "{ keep: 4, batch: 4, pins: 'first' }",
  ],
  [{ keep: 5, pins: [10, 'first', 2] }, '--keep 5 --pin 1,2,10', '{ keep: 5, pins: [1, 2, 10] }'],
])('writes %j as flags and as options', (budget, flags, options) => {
  expect(proxyCommand(budget)).toBe(`afterimage proxy ${flags}`);
  expect(budgetSnippet(budget)).toContain(`budgetFetch(${options})`);
});
