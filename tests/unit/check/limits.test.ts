import { join } from 'node:path';
import { Command } from 'commander';
import { describe, expect, it, onTestFinished } from 'vitest';
import { applyBudget, budgetFetch } from '#shared/budget/library';
import { Preview } from '#shared/forecast/preview';
import { judge } from '../../../electron/cli/check/limits';
import { addLimitOptions } from '../../../electron/cli/check/options';
import { importLog } from '../../../electron/import/import';
import { StoredSession } from '../../../electron/service/stored/stored-session';
import { findHome } from '../../../electron/store/home';
import { body, harEntry, harOf, jsonLines, screenshot } from '../../support/agents/other-logs';
import { keepsLooking, runPlainAgent, screen } from '../../support/agents/plain-agent';
import { startFakeApi } from '../../support/fake-api';
import { saved, tempFolder } from '../../support/temp';

const SYSTEM = 'Look before each step. '.repeat(400);
const MARK = { cache_control: { type: 'ephemeral' } };
const DROP = { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'drop_block' } };

const screens = [];
const picture = (number) => (screens[number] ??= screen(number));

async function verdictOn(log, limits) {
  const home = findHome(tempFolder());
  const runs = [];
  for (const id of (await importLog(saved(log), { home })).sessions) {
    const { conversation, model, folder } = await StoredSession.read(join(home.sessions, id), {});
    runs.push({ number: runs.length + 1, folder, preview: new Preview(conversation, model) });
  }
  const verdicts = await judge(runs, limits);
  return {
    failures: verdicts.flatMap(({ failures }) => failures),
    warnings: verdicts.flatMap(({ warnings }) => warnings),
  };
}

/** The exchanges of an agent with the fake, as they went out. */
async function exchanges({ budget, turns = 5, prepare = (sent) => sent, system = SYSTEM, ...agent }) {
  const api = await startFakeApi({ script: keepsLooking });
  onTestFinished(() => api.close());
  const entries = [];
  const logging = async (url, init) => {
    const response = await fetch(url, init);
    entries.push(harEntry(JSON.parse(init.body), { content: { text: await response.clone().text() } }));
    return response;
  };
  await runPlainAgent({
    turns,
    picture,
    baseURL: api.url,
    apiKey: api.key,
    prepare: (sent, turn) => prepare({ ...sent, system }, turn),
    fetch: budget ? budgetFetch(budget, logging) : logging,
    ...agent,
  });
  return entries;
}

function prunedWithTailMark(sent) {
  const { body, betas } = applyBudget(sent, { keep: 3 });
  const bare = JSON.parse(
    JSON.stringify(body, (key, value) => (key === 'cache_control' ? undefined : value)),
  );
  return { ...bare, betas, ...MARK };
}

describe('the cache', () => {
  it.each([2, 5, 20])('passes our own marks over %i turns', async (turns) => {
    const log = harOf(await exchanges({ budget: { keep: 3 }, turns }));
    expect(await verdictOn(log, { minCached: 50 })).toEqual({ failures: [], warnings: [] });
  });

  it.each([
    ['no marks', (sent) => sent, 2, 'unmarked'],
    ['a mark at the tail while it prunes', prunedWithTailMark, 11, 'images'],
    [
      'the time in its system prompt',
      (sent, turn) => ({ ...sent, system: turn + SYSTEM, ...MARK }),
      2,
      'system',
    ],
  ])('fails an agent with %s, and says why', async (_, prepare, turn, cause) => {
    const dropping = (sent) => ({ ...sent, betas: ['thinking-binding-controls-2026-08-01'], thinking: DROP });
    const log = harOf(
      await exchanges({
        prepare: (sent, at) => dropping(prepare(sent, at)),
        turns: cause === 'images' ? 20 : 4,
      }),
    );
    const { failures } = await verdictOn(log, { minCached: 50 });
    expect(failures).toMatchObject([{ limit: 'min-cached', turn, misses: [{ cause }] }]);
  });

  it('is the share that the API reported, without the first turn', async () => {
    const entries = await exchanges({ budget: { keep: 3 }, turns: 6 });
    const usages = entries.slice(1).map(({ response }) => JSON.parse(response.content.text).usage);
    const sum = (field) => usages.reduce((total, usage) => total + usage[field], 0);
    const read = sum('cache_read_input_tokens');
    const share = (100 * read) / (read + sum('input_tokens') + sum('cache_creation_input_tokens'));
    const { failures } = await verdictOn(harOf(entries), { minCached: 100 });
    expect(failures[0].actual).toBeCloseTo(share);
  });

  it('passes over a side call, and fails where there is nothing else', async () => {
    const side = await exchanges({
      turns: 1,
      prepare: (sent) => ({ ...sent, ...body(1), model: sent.model }),
    });
    const both = await verdictOn(harOf([...(await exchanges({ budget: { keep: 3 } })), ...side]), {
      minCached: 50,
    });
    expect(both.failures).toEqual([]);
    const { failures } = await verdictOn(harOf(side), { minCached: 50 });
    expect(failures).toMatchObject([{ turn: null, cause: expect.stringContaining('cannot be judged') }]);
  });

  it('does not blame marks for a prompt that is too short to cache', async () => {
    const entries = await exchanges({ budget: { keep: 3 }, system: 'Hi', turns: 3 });
    for (const { response } of entries) {
      const usage = { input_tokens: 300, output_tokens: 5 };
      response.content.text = JSON.stringify({ ...JSON.parse(response.content.text), usage });
    }
    const { failures } = await verdictOn(harOf(entries), { minCached: 50 });
    expect(failures).toMatchObject([{ turn: null, cause: expect.stringContaining('cache minimum') }]);
  });
});

it("judges OpenAI's cache and cost by its own usage, and advises no marks", async () => {
  const messages = [];
  const entries = [0, 0, 3000].map((cached_tokens, index) => {
    const message = { role: 'assistant', content: `Answer ${index}` };
    const usage = { prompt_tokens: 4000, completion_tokens: 10, prompt_tokens_details: { cached_tokens } };
    const text = JSON.stringify({
      object: 'chat.completion',
      choices: [{ message, finish_reason: 'stop' }],
      usage,
    });
    messages.push({ role: 'user', content: `Question ${index}` });
    const url = 'https://api.openai.com/v1/chat/completions';
    const entry = harEntry({ model: 'gpt-5', messages }, { url, content: { text } });
    messages.push(message);
    return entry;
  });
  const { failures } = await verdictOn(harOf(entries), { minCached: 50, maxCost: 1 });
  expect(failures).toMatchObject([{ limit: 'min-cached', turn: 2, actual: 37.5 }]);
  expect(failures[0].cause).not.toMatch(/mark/);
});

it('counts base64 in text for as long as it is sent', async () => {
  const pasted = `Screen: ${screenshot(7).toString('base64')} and ${screenshot(8).toString('base64')}`;
  const bodies = [2, 3, 4, 5].map((turn) => {
    const sent = body(turn, { keep: 1 });
    sent.messages[2].content[0].content.push({ type: 'text', text: turn < 4 ? pasted : 'Removed' });
    return sent;
  });
  const { failures } = await verdictOn(jsonLines([body(1), ...bodies]), { maxImages: 1 });
  expect(failures).toMatchObject([2, 3].map((turn) => ({ turn, actual: 3 })));
  expect(failures[0].cause).toContain('2 as base64 in text');
});

it('names the turn at which the cost passes its limit', async () => {
  const log = harOf(await exchanges({ turns: 4 }));
  const [{ actual }] = (await verdictOn(log, { maxCost: 0 })).failures;
  expect((await verdictOn(log, { maxCost: actual })).failures).toEqual([]);
  expect((await verdictOn(log, { maxCost: actual * 0.99 })).failures).toMatchObject([{ turn: 4, actual }]);
});

it('holds each body to its size, to the byte', async () => {
  const log = harOf([1, 2, 3].map((turn) => harEntry(body(turn))));
  const bytes = Buffer.byteLength(JSON.stringify(body(3)));
  expect((await verdictOn(log, { maxBytes: bytes })).failures).toEqual([]);
  expect((await verdictOn(log, { maxBytes: bytes - 1 })).failures).toMatchObject([
    { turn: 3, actual: bytes },
  ]);
});

describe('what cannot be judged', () => {
  const requests = [1, 2, 3].map((turn) => body(turn));

  it.each([{ minCached: 1 }, { maxCost: 100 }])('fails %j with no usage', async (limits) => {
    const { failures } = await verdictOn(jsonLines(requests), limits);
    expect(failures).toMatchObject([{ cause: expect.stringContaining('no usage was reported') }]);
  });

  it('fails a cost with no price', async () => {
    const log = harOf(await exchanges({ turns: 2 })).replaceAll('claude-sonnet-5-5', 'claude-unheard-9');
    const { failures } = await verdictOn(log, { maxCost: 100 });
    expect(failures).toMatchObject([
      { cause: expect.stringContaining('claude-unheard-9 has no known price') },
    ]);
  });

  it('says which sizes and images are not from a logged body', async () => {
    const { failures, warnings } = await verdictOn(JSON.stringify(body(3)), { maxImages: 9, maxBytes: 1e6 });
    expect(failures).toEqual([]);
    expect(warnings).toEqual([expect.stringContaining('inferred'), expect.stringContaining('an estimate')]);
  });
});

describe('the flags', () => {
  const read = (flag, text) =>
    Object.values(addLimitOptions(new Command()).parse([flag, text], { from: 'user' }).opts());

  it.each([
    ['--max-bytes', '2MB', 2e6],
    ['--max-bytes', '1.5 mib', 1_572_864],
    ['--max-bytes', '800k', 8e5],
    ['--max-bytes', '123', 123],
    ['--min-cached', '40%', 40],
    ['--min-cached', '0.5%', 0.5],
    ['--max-cost', '$0.25', 0.25],
  ])('read %s %s', (flag, text, value) => expect(read(flag, text)).toEqual([value]));

  it.each([
    ['--max-bytes', 'MB'],
    ['--max-bytes', '2 parsecs'],
    ['--min-cached', '101'],
    ['--min-cached', '0.8'],
    ['--max-cost', '1,50'],
    ['--max-images', '2.5'],
  ])('refuse %s %s', (flag, text) => expect(() => read(flag, text)).toThrow(`${flag} is "${text}"`));
});
