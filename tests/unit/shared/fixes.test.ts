import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { budgetFetch } from '#shared/budget/library';
import { findingOf } from '#shared/findings/finding';
import { splitTokens } from '#shared/findings/token-split';
import { rankFixes } from '#shared/fixes/ranking';
import { finish } from '#shared/fixes/trials';
import { Preview } from '#shared/forecast/preview';
import { Conversation } from '#shared/log/conversation';
import { findModel } from '#shared/models/models';
import { greyPng } from '../../../electron/traffic/sorting/picture-store';
import { freshRun } from '../../support/agents/fresh-prompts';
import { keepsLooking, runPlainAgent } from '../../support/agents/plain-agent';
import { anyBudget, anyLog, MODEL, SEED } from '../../support/arbitraries';
import { computer, startFakeApi } from '../../support/fake-api';
import { tempFolder } from '../../support/temp';
import { sortIntoSessions } from '../import/other-agent';
import { proxyWith } from '../proxy/rig';

const MARK = { cache_control: { type: 'ephemeral' } };
const screenOf = (width, height) => (turn) => greyPng({ width: width - (turn % 8), height });
const rankingOf = (preview) => finish(rankFixes(preview, findingOf(preview)));
const fixIn = (preview, kind) => rankingOf(preview).fixes.find((fix) => fix.kind === kind);
const resultsIn = ({ messages }) =>
  messages.flatMap(({ content }) => content).filter(({ type }) => type === 'tool_result');

/** Runs an agent against the fake, through the library if there is a `budget`, and records what went out. */
async function run({ budget = undefined, script = keepsLooking, ...agent } = {}) {
  const api = await startFakeApi({ script });
  const exchanges = [];
  const record = async (url, init) => {
    const response = await fetch(url, init);
    exchanges.push({ body: JSON.parse(init.body), response: await response.clone().json() });
    return response;
  };
  await runPlainAgent({
    turns: 16,
    model: 'claude-sonnet-5',
    picture: screenOf(1280, 800),
    baseURL: api.url,
    apiKey: api.key,
    fetch: budget ? budgetFetch(budget, record) : record,
    ...agent,
  }).finally(() => api.close());
  const [preview] = await sortIntoSessions(await tempFolder(), exchanges);
  return preview;
}

/** Elides the images whose number `keeps` refuses, given how many there are. */
const pruning = (keeps) => (body) => {
  const results = resultsIn(body);
  for (const [index, result] of results.entries())
    if (!keeps(index + 1, results.length)) result.content = [{ type: 'text', text: '[image omitted]' }];
  return body;
};
const marked = (body) => ({ ...body, ...MARK });
const stamped = (body, turn) => ({ ...body, system: `It is 10:${10 + turn}. ${body.system}` });

/** The fake counts text by rules of its own, so a prediction is held to 5%. */
function expectSaving(fix, before, after) {
  expect(fix.saving / (before.total() - after.total())).toBeCloseTo(1, 1);
}

describe('a fix saves what the agent saves when it is run again with it', () => {
  it('marks, for an agent that has none', async () => {
    const before = await run();
    const [best] = rankingOf(before).fixes;
    expect(best).toMatchObject({ kind: 'marks', command: 'afterimage proxy --keep all', losses: [] });
    expect(best.cost).toBe(findingOf(before).costWithOurMarks);
    expectSaving(best, before, await run({ budget: best.budget }));
  });

  it('marks and batches, with the first image pinned for an agent that keeps it', async () => {
    const prepare = (body) => marked(pruning((image, total) => image === 1 || image > total - 3)(body));
    const turns = 40;
    const before = await run({ prepare, turns });
    const [marks, batches] = [fixIn(before, 'marks'), fixIn(before, 'batches')];
    expect(marks.command).toBe('afterimage proxy --keep 4 --pin first');
    expectSaving(marks, before, await run({ prepare, turns, budget: marks.budget }));
    expect(batches).toMatchObject({
      losses: [],
      how: expect.stringMatching(/^Stop the agent from removing images/),
    });
    expect(batches.command).toMatch(/--keep \d+ --batch \d+ --pin first$/);
    expectSaving(batches, before, await run({ prepare: marked, turns, budget: batches.budget }));
  });

  it('all images, and no batch that the run is too short to fill', async () => {
    const before = await run({
      turns: 14,
      prepare: (body) => marked(pruning((image, total) => image > total - 3)(body)),
    });
    const fix = fixIn(before, 'all-images');
    expect(fixIn(before, 'batches')).toBeUndefined();
    expect(fix).toMatchObject({
      title: 'Send all images, with caching',
      command: 'afterimage proxy --keep all',
      losses: [],
    });
    expect(fix.how).toMatch(/^For a run of this length, with 13 images/);
    expectSaving(fix, before, await run({ turns: 14, prepare: marked, budget: fix.budget }));
  });

  it('marks, for an agent that elides in chunks', async () => {
    const agent = { turns: 20, prepare: pruning((image, total) => image > 8 * Math.floor((total - 2) / 8)) };
    const before = await run(agent);
    const fix = fixIn(before, 'marks');
    expect(fix.command).toBe('afterimage proxy --keep 9 --batch 8');
    expectSaving(fix, before, await run({ ...agent, budget: fix.budget }));
  });

  it('fewer images, which says that the first image and the reasoning would go', async () => {
    const agent = { turns: 50, model: 'claude-opus-5-5', prepare: marked, picture: screenOf(2400, 1500) };
    const before = await run(agent);
    const fix = fixIn(before, 'fewer-images');
    expect(fix.losses).toEqual(['images', 'first-image', 'reasoning']);
    expectSaving(fix, before, await run({ ...agent, budget: fix.budget }));
  });

  it('smaller screenshots', async () => {
    const before = await run({
      turns: 8,
      prepare: marked,
      picture: screenOf(1920, 1080),
      model: 'claude-opus-5-5',
    });
    const fix = fixIn(before, 'smaller-screenshots');
    expect(fix).toMatchObject({ losses: ['resolution'], title: expect.stringMatching(/134\d×76\d/) });
    expectSaving(
      fix,
      before,
      await run({ turns: 8, prepare: marked, picture: screenOf(1349, 759), model: 'claude-opus-5-5' }),
    );
  });

  it('a system prompt without its timestamp, which is shown', async () => {
    const before = await run({ prepare: (body, turn) => marked(stamped(body, turn)) });
    const [best] = rankingOf(before).fixes;
    expect(best).toMatchObject({ title: 'Stop changing the system prompt', losses: [] });
    expect(best.changes).toMatchObject([
      {
        part: 'system',
        times: 15,
        turn: 2,
        was: { before: 'It is 10:1', changed: '1' },
        now: { changed: '2' },
      },
    ]);
    expectSaving(best, before, await run({ prepare: marked }));
  });

  it('a steady tool list together with marks, where neither helps alone', async () => {
    const tool = (turn) => ({ name: 'note', description: `Note ${turn}`, input_schema: { type: 'object' } });
    const listing = (body, turn) => ({ ...body, tools: [...body.tools, tool(turn)] });
    const before = await run({ prepare: listing });
    const [best] = rankingOf(before).fixes;
    expect(best.title).toBe('Stop changing the tool list, and turn on caching');
    expect(fixIn(before, 'marks')).toBeUndefined();
    expectSaving(best, before, await run({ prepare: (body) => listing(body, 1), budget: { keep: 'all' } }));
  });

  it('images in place of pasted base64', async () => {
    const noise = (turn) =>
      Buffer.from(
        fc.sample(fc.uint8Array({ minLength: 3e4, maxLength: 3e4 }), { seed: turn, numRuns: 1 })[0],
      );
    const texts = Array.from({ length: 6 }, (_, turn) => `iVBORw0KGgo${noise(turn + 1).toString('base64')}`);
    const pasting = (body) => {
      for (const [index, result] of resultsIn(body).entries())
        result.content = [{ type: 'text', text: texts[index] }];
      return marked(body);
    };
    const before = await run({ turns: 6, prepare: pasting });
    const [best] = rankingOf(before).fixes;
    expect(best).toMatchObject({ kind: 'base64', losses: [] });
    expectSaving(best, before, await run({ turns: 6, prepare: marked }));
  });

  it('the API’s clearing, for an agent whose tools print a lot', async () => {
    const printing = (body) => {
      for (const [index, result] of resultsIn(body).entries())
        result.content = [
          { type: 'text', text: `Line ${index} of a long listing of the files here.\n`.repeat(40) },
        ];
      return body;
    };
    const agent = { turns: 70, picture: screenOf(16, 8) };
    const printed = (prepare) => (body) => prepare(printing(body));
    const before = await run({ ...agent, prepare: printed(marked) });
    const fix = fixIn(before, 'clearing');
    expect(fix).toMatchObject({ losses: ['results'], budget: { keep: 3, serverClearing: true } });
    const asTold = (body) => {
      const call = body.messages.at(-6)?.content.at(-1);
      if (call) Object.assign(call, MARK);
      const system = [{ type: 'text', text: body.system, ...MARK }];
      return { ...body, system, betas: ['context-management-2025-06-27'], ...JSON.parse(`{${fix.code}}`) };
    };
    expectSaving(fix, before, await run({ ...agent, prepare: printed(asTold) }));
  });
});

describe('the ranking', () => {
  it('finds nothing worth changing in a short run that is cached', async () => {
    const { fixes, verdict, threshold } = rankingOf(await run({ turns: 8, prepare: marked }));
    expect({ fixes, threshold }).toEqual({ fixes: [], threshold: 0.01 });
    expect(verdict).toMatch(/^Nothing worth changing: .* 5% of the run’s cost and a cent/);
  });

  it('offers no fewer images to an agent that went back for one that it had lost', async () => {
    const kindsWith = async (screenAt) => {
      const preview = await run({
        turns: 30,
        script: ({ index }) => ({ calls: [computer('left_click', { coordinate: [index, 9] })] }),
        prepare: pruning((image, total) => image > total - 20),
        picture: (turn) => greyPng({ width: 1280 - 10 * screenAt(turn), height: 800 }),
      });
      return rankingOf(preview).fixes.map(({ kind }) => kind);
    };
    const fewer = ['fewer-images', 'clearing'];
    const steady = await kindsWith((turn) => turn);
    expect(steady).toEqual(expect.arrayContaining(fewer));
    expect(await kindsWith((turn) => (turn === 28 ? 2 : turn))).toEqual(
      steady.filter((kind) => !fewer.includes(kind)),
    );
  });

  it('marks only the system prompt of an agent that writes a fresh prompt each step', async () => {
    const unmarked = freshRun('Find a flight', 12).map(({ body, response }) => ({
      body: { ...body, system: body.system[0].text },
      response,
    }));
    const [[before], [after]] = [
      await sortIntoSessions(await tempFolder(), unmarked),
      await sortIntoSessions(await tempFolder(), freshRun('Find a flight', 12)),
    ];
    const { fixes } = rankingOf(before);
    expect(fixes).toMatchObject([{ kind: 'marks', command: 'afterimage proxy --keep all' }]);
    expectSaving(fixes[0], before, after);
    expect(rankingOf(after).fixes).toEqual([]);
  });

  it('starts from what the proxy sent, and still tells the agent’s own policy', async () => {
    const api = await startFakeApi({ script: keepsLooking });
    const proxy = await proxyWith({ keep: 5 }, api.url);
    const agent = { turns: 16, model: 'claude-sonnet-5', picture: screenOf(1280, 800) };
    await runPlainAgent({ ...agent, baseURL: proxy.url, apiKey: api.key }).finally(() => api.close());
    const [events] = await proxy.recorded();
    const before = new Preview(new Conversation(events), findModel(agent.model));
    expect(findingOf(before).headline).toMatch(
      /^The proxy holds each request to N = 5\. This agent never elides/,
    );
    const { fixes } = rankingOf(before);
    expect(fixes.map(({ kind }) => kind)).toEqual(['all-images', 'fewer-images', 'clearing']);
    expect(fixes[2].how).toMatch(/^Run the agent without the proxy’s budget/);
    expect(fixes[0].how).not.toContain('removing images');
    expectSaving(fixes[0], before, await run({ budget: fixes[0].budget }));
  });

  const twoRequests = async (fields) => {
    const question = { role: 'user', content: 'A long brief. '.repeat(4000) };
    const content = [{ type: 'text', text: 'Read.' }];
    const later = [question, { role: 'assistant', content }, { role: 'user', content: 'Go on.' }];
    const exchanges = [[question], later].map((messages, turn) => ({
      body: { model: 'claude-opus-4-1', system: `Turn ${turn}`, messages, ...fields },
      response: { content, usage: { input_tokens: 16_000, output_tokens: 2 } },
    }));
    return (await sortIntoSessions(await tempFolder(), exchanges))[0];
  };

  it.each([
    [{ model: 'claude-unheard-of-9' }, 'no price is known for claude-unheard-of-9'],
    [{ tools: [{ type: 'web_search_20250305', name: 'web_search' }] }, 'a server tool'],
  ])('names a changing prompt but no saving for %j', async (fields, reason) => {
    const { fixes, verdict, threshold } = rankingOf(await twoRequests(fields));
    expect(fixes).toMatchObject([{ kind: 'steady-prompt', saving: null, cost: null }]);
    expect(threshold).toBeNull();
    expect(verdict).toContain(reason);
  });

  it.each(['gpt-4o', 'gemini-2.5-pro'])('never speaks of marks for %s', async (model) => {
    const preview = await twoRequests({ model, system: 'The same.' });
    expect(findingOf(preview).costWithOurMarks).toBeNull();
    expect(JSON.stringify([findingOf(preview).details, rankingOf(preview)])).not.toMatch(/mark|clear/i);
  });
});

describe('a request’s tokens by kind', () => {
  it('add up to its input, in any session and under any budget', () => {
    fc.assert(
      fc.property(anyLog, anyBudget, (log, budget) => {
        const preview = new Preview(new Conversation(log), MODEL);
        for (const row of [...preview.asSent, ...preview.whatIf(budget)]) {
          const parts = Object.values(splitTokens(row, preview.conditions.calibration));
          expect(parts.filter((part) => !(Number.isInteger(part) && part >= 0))).toEqual([]);
          expect(parts.reduce((sum, part) => sum + part)).toBe(row.inputTokens);
        }
      }),
      { ...SEED, numRuns: 60 },
    );
  });

  it('each grow with their own part of the body alone', async () => {
    const words = 'the quick brown fox jumps over a dog '.repeat(250);
    const splitOf = async ({ system = '', tools = '', text = '', toolOutput = '' }) => {
      const body = {
        model: 'claude-sonnet-4-6',
        system: `Be brief. ${system}`,
        tools: [{ name: 'ls', description: `Lists. ${tools}`, input_schema: { type: 'object' } }],
        messages: [
          { role: 'user', content: `List. ${text}` },
          { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'ls', input: {} }] },
          {
            role: 'user',
            content: [{ type: 'tool_result', tool_use_id: 'a', content: `Files. ${toolOutput}` }],
          },
        ],
      };
      const [{ asSent, conditions }] = await sortIntoSessions(await tempFolder(), [{ body }]);
      return splitTokens(asSent.at(-1), conditions.calibration);
    };
    const bare = await splitOf({});
    for (const kind of ['system', 'tools', 'text', 'toolOutput']) {
      const split = await splitOf({ [kind]: words });
      expect(split[kind] - bare[kind]).toBeGreaterThan(1500);
      expect({ ...split, [kind]: 0 }).toEqual({ ...bare, [kind]: 0 });
    }
  });
});
