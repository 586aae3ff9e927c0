import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { findingOf } from '#shared/findings/finding';
import { describeReasoning } from '#shared/findings/row-figures';
import { missOf } from '#shared/forecast/misses';
import { Preview } from '#shared/forecast/preview';
import { Conversation } from '#shared/log/conversation';
import { DEFAULT_BUDGET } from '#shared/log/options';
import { advanceOverview, startOverview } from '#shared/log/overview';
import { findModel } from '#shared/models/models';
import { anyBudget, anyLog, logUnder, MODEL, SEED } from '../../support/arbitraries';
import { tempFolder } from '../../support/temp';
import { sortIntoSessions } from '../import/other-agent';

const MINUTE = 60_000;
const BRIEF = 'A long brief. '.repeat(2000);
const anyUsage = fc.record({
  input: fc.integer({ min: 1, max: 9e4 }),
  cacheRead: fc.nat(9e4),
  cacheWrite: fc.nat(9e4),
  output: fc.nat(900),
});

/** The log with usage that has nothing to do with our predictions, and a judge's bill at the end. */
function billed(events, usages) {
  const verdict = { type: 'verdict', at: 0, verdict: { result: 'pass', reason: 'Done' }, usage: usages[0] };
  return [
    ...events.map((event, index) =>
      event.type === 'reply' ? { ...event, usage: usages[index % usages.length] } : event,
    ),
    verdict,
  ];
}

const listedCost = (events) =>
  events.reduce((overview, event) => advanceOverview(overview, event, {}), startOverview(events[0])).cost;

describe('for any session and any reported usage', () => {
  const anyUsages = fc.array(anyUsage, { minLength: 1, maxLength: 5 });

  it('a what-if that changes nothing costs what was reported, which is the total in the list', () => {
    const anyRun = anyBudget.chain((budget) => fc.tuple(fc.constant(budget), logUnder(budget)));
    fc.assert(
      fc.property(anyRun, anyUsages, ([budget, log], usages) => {
        const events = billed(log, usages);
        const preview = new Preview(new Conversation(events), MODEL);
        expect(preview.total()).toBeCloseTo(listedCost(events), 9);
        expect(preview.total(preview.whatIf(budget))).toBe(preview.total());
      }),
      { ...SEED, numRuns: 60 },
    );
  });

  it('no what-if costs less than nothing', () => {
    fc.assert(
      fc.property(anyLog, anyUsages, anyBudget, (log, usages, budget) => {
        const rows = new Preview(new Conversation(billed(log, usages)), MODEL).whatIf(budget);
        expect(rows.filter(({ cost }) => !(cost >= 0))).toEqual([]);
      }),
      { ...SEED, numRuns: 60 },
    );
  });
});

/** An agent that adds a question each turn. `turns` gives each request's own fields, time and usage. */
async function agent(turns, mark = { type: 'ephemeral' }) {
  const messages = [];
  const exchanges = turns.map(({ at: _at, usage, ...fields }, index) => {
    messages.push({
      role: 'user',
      content: [{ type: 'text', text: index === 0 ? BRIEF : `Question ${index}` }],
    });
    const body = structuredClone({ model: 'claude-sonnet-4-5', max_tokens: 9, messages, ...fields });
    if (mark) body.messages.at(-1).content[0].cache_control = mark;
    const content = [{ type: 'text', text: `Answer ${index}` }];
    messages.push({ role: 'assistant', content });
    return {
      body,
      response: { content, stop_reason: 'end_turn', usage: usage && { output_tokens: 0, ...usage } },
    };
  });
  const [{ conversation, model }] = await sortIntoSessions(tempFolder(), exchanges);
  for (const { number, request } of conversation.turns) request.at = turns[number - 1].at ?? 0;
  return new Preview(conversation, model);
}

describe("another agent's session", () => {
  it('prices each turn at its own model', async () => {
    const usage = { input_tokens: 100_000 };
    const preview = await agent([
      { model: 'claude-opus-4-1', usage },
      { model: 'claude-haiku-4-5', usage },
    ]);
    expect(preview.asSent.map(({ cost }) => cost)).toEqual([1.5, 0.1]);
    expect(findingOf(preview).cost).toBeCloseTo(1.6, 9);
    expect(preview.whatIf(DEFAULT_BUDGET)[0].cost).toBeGreaterThan(1.4);
  });

  it.each([
    ['claude-haiku-4-5', 0.2],
    ['claude-opus-4-1', 3],
  ])('keeps the reported usage when every turn goes to %s', async (id, dollars) => {
    const usage = { input_tokens: 100_000 };
    const preview = await agent(
      [
        { model: 'claude-opus-4-1', usage },
        { model: 'claude-haiku-4-5', usage },
      ],
      null,
    );
    expect(preview.total(preview.simulateOn(findModel(id), preview.asSent))).toBeCloseTo(dollars, 2);
  });

  const step = (type, model) => ({ type, model, input_tokens: 100_000, output_tokens: 1000 });
  it.each([
    [{ iterations: [step('compaction'), step('message')] }, 0.615],
    [{ iterations: [step('message'), step('advisor_message', 'claude-opus-4-1')] }, 1.875],
    [{ server_tool_use: { web_search_requests: 10 } }, 0.4],
    [{ service_tier: 'batch' }, 0.15],
    [{ service_tier: 'batch', iterations: [step('compaction')] }, 0.3075],
    [{ iterations: 'none', server_tool_use: null }, 0.3],
  ])('prices %j, in the list and in a what-if too', async (fields, dollars) => {
    const preview = await agent([{ usage: { input_tokens: 100_000, ...fields } }]);
    expect(preview.total()).toBeCloseTo(dollars, 9);
    expect(listedCost(preview.conversation.events)).toBeCloseTo(dollars, 9);
    expect(preview.total(preview.simulate(preview.asSent))).toBeCloseTo(dollars, 9);
  });

  it('says what the cost leaves out', async () => {
    const usage = { input_tokens: 100_000, speed: 'fast', iterations: [step('advisor_message', 'sage-1')] };
    const { cost, caveats } = findingOf(await agent([{ usage }]));
    expect(cost).toBeCloseTo(0.3, 9);
    expect(caveats).toContain(
      'The cost leaves out the price of fast mode; the advisor sage-1, whose price is not known.',
    );
  });

  it('prices a write for an hour at twice the input price', async () => {
    const usage = {
      input_tokens: 0,
      cache_creation_input_tokens: 100_000,
      cache_creation: { ephemeral_1h_input_tokens: 100_000 },
    };
    expect((await agent([{ usage }])).total()).toBeCloseTo(0.6, 9);
  });

  it.each([
    ['5m', 4, undefined],
    ['5m', 6, 'expired'],
    ['1h', 59, undefined],
    ['1h', 61, 'expired'],
  ])('with marks for %s and a pause of %i minutes, the miss is %s', async (ttl, minutes, cause) => {
    const { asSent } = await agent([{ at: MINUTE }, { at: (1 + minutes) * MINUTE }], {
      type: 'ephemeral',
      ttl,
    });
    expect(missOf(asSent[1])?.cause).toBe(cause);
    expect(asSent[1].usage.cacheRead > 0).toBe(cause === undefined);
    expect(asSent[0].usage.cacheWriteHour).toBe(ttl === '1h' ? asSent[0].inputTokens : undefined);
  });

  it.each([
    [{ system: 'It is noon.' }, 'system'],
    [{ model: 'claude-opus-4-1' }, 'model'],
    [{ tools: [{ name: 'look', input_schema: {} }] }, 'tools'],
    [{ usage: { input_tokens: 7000 } }, 'unknown'],
    [{ usage: { input_tokens: 7000 }, thinking: { type: 'adaptive' } }, 'options'],
  ])('names the miss after %j', async (change, cause) => {
    expect(missOf((await agent([{}, change])).asSent[1]).cause).toBe(cause);
  });

  it('names no miss where the API read what was predicted to be lost', async () => {
    const usage = { input_tokens: 10, cache_read_input_tokens: 7000 };
    const { asSent } = await agent([{ usage: { input_tokens: 7000 } }, { system: 'It is noon.', usage }]);
    expect([asSent[1].miss, missOf(asSent[1])]).toEqual(['system', undefined]);
  });

  it('keeps marks of an hour in a what-if, so that the same N costs the same', async () => {
    const turns = [1, 21, 41].map((minutes) => ({ at: minutes * MINUTE }));
    const preview = await agent(turns, { type: 'ephemeral', ttl: '1h' });
    expect(preview.total(preview.whatIf({ ...DEFAULT_BUDGET, keep: 'all' }))).toBeCloseTo(preview.total(), 4);
  });

  it('begins warm where the first reply says so, in a what-if too', async () => {
    const preview = await agent([{ usage: { input_tokens: 0, cache_read_input_tokens: 7000 } }, {}]);
    for (const [first] of [preview.asSent, preview.whatIf(DEFAULT_BUDGET)])
      expect(first.usage.cacheRead).toBe(first.inputTokens);
  });

  it('finds no saving in one request, however far off the estimate is', async () => {
    const { cost, costWithOurMarks } = findingOf(await agent([{ usage: { input_tokens: 90_000 } }], null));
    expect(costWithOurMarks).toBeGreaterThanOrEqual(cost);
  });

  it('does not pass off an unused cache, or no thinking, as healthy', async () => {
    const usage = { input_tokens: 7000 };
    const preview = await agent([{ usage }, { usage }], null);
    expect(findingOf(preview).details.join(' ')).toMatch(
      /^It does not ask for caching.* 0% of its input was read/,
    );
    expect(preview.asSent.map(describeReasoning)).toEqual([undefined, undefined]);
  });
});

it('expects the next request to miss a cache that has run out', () => {
  const [events] = fc.sample(logUnder(DEFAULT_BUDGET), { ...SEED, numRuns: 1 });
  const nextAfter = (pause) =>
    new Preview(new Conversation(events), MODEL, { nextAt: events.at(-1).at + pause }).asSent.at(-1);
  expect(nextAfter(MINUTE).usage.cacheRead).toBeGreaterThan(0);
  expect(nextAfter(6 * MINUTE)).toMatchObject({ usage: { cacheRead: 0 }, miss: 'expired' });
});

it.each([
  ['claude-3-opus-20240229', 15],
  ['claude-3-5-haiku-latest', 0.8],
  ['anthropic.claude-3-haiku-20240307-v1:0', 0.25],
])('knows the price of %s', (id, input) => {
  expect(findModel(id).price.input).toBe(input);
});
