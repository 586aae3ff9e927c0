import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { applyBudget } from '#shared/budget/library';
import { spellOut } from '#shared/budget/selection';
import type { Preview } from '#shared/forecast/preview';
import { DEFAULT_BUDGET } from '#shared/log/options';
import { anthropic } from '../../../electron/traffic/dialects/anthropic';
import { Recorder } from '../../../electron/traffic/sorting/recorder';
import { freshRun, freshStep, pageImage } from '../../support/agents/fresh-prompts';
import { tempFolder } from '../../support/temp';
import { type Habits, sortIntoSessions, traffic } from './other-agent';

const ONE = { oneSession: true };
const MARK = { cache_control: { type: 'ephemeral' } };
const AGENT: Habits = {
  task: 'Look.',
  looks: [1, 2, 3],
  usesTools: true,
  removal: 'image',
  keeps: () => true,
};

const sorted = (exchanges, options?) => sortIntoSessions(tempFolder(), exchanges, options);
const sentBy = (rows) => rows.map(({ sent }) => spellOut(sent));
const outlineOf = ({ conversation }: Preview) => [conversation.header?.task, conversation.turns.length];
const words = (text) => ({ type: 'text', text });
const asking = (content, reply = 'OK', fields = {}) => ({
  body: { model: 'claude-sonnet-4-5', max_tokens: 500, messages: [{ role: 'user', content }], ...fields },
  response: {
    content: [words(reply)],
    stop_reason: 'end_turn',
    usage: { input_tokens: 1000, output_tokens: 0 },
  },
});

describe('fresh prompts', () => {
  test('are sorted by task however they interleave, with or without responses', async () => {
    await fc.assert(
      fc.asyncProperty(fc.infiniteStream(fc.nat(2)), fc.boolean(), async (choices, hasResponses) => {
        const queues = ['Find a hotel', 'Find a flight', 'Find a hotel'].map((task) => freshRun(task, 4));
        const mixed = [];
        while (mixed.length < 12) mixed.push(...queues[choices.next().value].splice(0, 1));
        const sessions = await sorted(hasResponses ? mixed : mixed.map(({ body }) => ({ body })));
        expect(sessions.map(outlineOf).sort()).toEqual([
          ['Find a flight', 4],
          ['Find a hotel', 4],
          ['Find a hotel', 4],
        ]);
      }),
      { seed: 14, numRuns: 12 },
    );
  });

  test('are joined by a quoted reply alone', async () => {
    const [rules, said] = ['Choose the next action on this page.', 'Open the settings from the top menu.'];
    const sessions = await sorted([
      asking(`${rules}\nSo far:`, said),
      asking(`${rules}\nSo far:\n1. ${said}`),
    ]);
    expect(sessions).toHaveLength(1);
  });

  const examples = [
    { role: 'user', content: 'Two and two?' },
    { role: 'assistant', content: 'Four.' },
  ];
  const afterExamples = (content) =>
    asking('', 'Six.', { messages: [...examples, { role: 'user', content }] });
  test.each([
    [
      'one template',
      [asking('Translate this into French:\nGood day'), asking('Translate this into French:\nThanks')],
    ],
    ['the same prompt twice', [freshStep('Find a hotel', 2), freshStep('Find a hotel', 2)]],
    ['consecutive steps of two tasks', [freshStep('Find a hotel', 1), freshStep('Find a flight', 2)]],
    ['the same examples', [afterExamples('Three and three?'), afterExamples('Five and one?')]],
  ])('are not joined by %s, unless the user says so', async (_, exchanges) => {
    expect(await sorted(exchanges)).toHaveLength(2);
    expect(await sorted(exchanges, ONE)).toHaveLength(1);
  });

  test('each weigh what they would alone, and no N brings back an earlier image', async () => {
    const run = freshRun('Find a hotel', 4);
    const [session] = await sorted(run);
    const [alone] = await sorted(run.slice(-1));
    const weightOf = ({ inputTokens, imageTokens, bytes }) => ({ inputTokens, imageTokens, bytes });
    expect(weightOf(session.asSent[3])).toEqual(weightOf(alone.asSent[0]));
    expect(sentBy(session.asSent)).toEqual([[1], [2], [3], [4]]);
    for (const keep of [0, 3, 'all'] as const) {
      const [rows, [only]] = [session, alone].map((each) => each.whatIf({ ...DEFAULT_BUDGET, keep }));
      expect(sentBy(rows)).toEqual(keep === 0 ? [[], [], [], []] : [[1], [2], [3], [4]]);
      const bytes = JSON.stringify(applyBudget(run[3].body, { keep }).body).length;
      expect(weightOf(rows[3])).toEqual({ ...weightOf(only), bytes });
    }
    expect(session.asSent.map(({ miss }) => miss)).toEqual([undefined, 'fresh', 'fresh', 'fresh']);
    expect(session.asSent[3].usage.cacheRead).toBe(session.asSent[0].usage.cacheWrite);
    expect(
      session.conversation.turns.flatMap(({ steps }) => steps.flatMap(({ result }) => result ?? [])),
    ).toEqual([]);
  });

  test('read a marked opening that they share from the cache', async () => {
    const manual = { ...words('Read the manual. '.repeat(600)), ...MARK };
    const [{ asSent }] = await sorted(
      [1, 2, 3].map((step) => ({ body: asking([manual, pageImage(step)]).body })),
      ONE,
    );
    const cached = asSent[0].usage.cacheWrite;
    expect(cached).toBeGreaterThan(1024);
    expect(asSent.map(({ usage }) => usage.cacheRead)).toEqual([0, cached, cached]);
  });

  test('break the cache only where they drop a marked block', async () => {
    const breaksOf = async (exchanges) =>
      (await sorted(exchanges, ONE))[0].asSent.map(({ editedAt }) => editedAt);
    expect(await breaksOf(freshRun('Find a hotel', 2))).toEqual([undefined, undefined]);
    expect(await breaksOf(['A', 'B'].map((page) => asking([{ ...words(page), ...MARK }])))).toEqual([
      undefined,
      0,
    ]);
  });

  test('are each given the images and the length that the library would give them', async () => {
    const exchanges = [1, 4].map((first) =>
      asking([words(`From ${first}`), ...[0, 1, 2].map((more) => pageImage(first + more))]),
    );
    const [session] = await sorted(exchanges, ONE);
    const budget = { keep: 2, pins: [1] };
    const rows = session.whatIf({ ...DEFAULT_BUDGET, ...budget });
    const applied = applyBudget(exchanges[1].body, budget);
    expect([sentBy(rows)[1], applied.sent]).toEqual([
      [4, 6],
      [1, 3],
    ]);
    expect(rows[1].bytes).toBe(JSON.stringify(applied.body).length);
  });

  test('two histories in one session make a turn for each request, with its own images', async () => {
    const [a, b] = ['a', 'b'].map((name) => traffic({ ...AGENT, task: name, name }));
    const [session] = await sorted([a[0], a[1], b[0], a[2], a[3], b[1]], ONE);
    const [alone] = await sorted(a);
    expect(sentBy(session.asSent)).toEqual([[], [1], [], [2, 3], [2, 3, 4], [5]]);
    expect(session.asSent[4].inputTokens / alone.asSent[3].inputTokens).toBeCloseTo(1, 1);
  });
});

describe.each([{}, ONE])('side calls, with %o', (options) => {
  const small = { model: 'claude-haiku-4-5' };
  const tools = [{ name: 'computer', input_schema: { type: 'object' } }];
  const main = traffic(AGENT).map((each) => ({ ...each, body: { ...each.body, tools } }));

  test('share one session, which comes last and has their cost', async () => {
    const history = main[2].body.messages;
    const sessions = await sorted(
      [
        asking('quota', '#', { ...small, max_tokens: 1 }),
        asking('Look.', 'Looking', { ...small, system: 'Write a short title for this conversation.' }),
        main[0],
        asking('Is this command safe? ls', 'Yes', small),
        main[1],
        asking('', 'It looked.', { ...small, messages: [...history, { role: 'user', content: 'Sum up.' }] }),
        main[2],
        main[3],
      ],
      options,
    );
    expect(sessions.map(outlineOf)).toEqual([
      ['Look.', 4],
      ['Side calls', 4],
    ]);
    expect(sessions[0].asSent.map(({ editedAt }) => editedAt)).toEqual(Array(4).fill(undefined));
    expect(sessions[1].total()).toBeCloseTo(0.004, 6);
  });

  test('do not include an agent that runs on a small model, or a question by itself', async () => {
    const run = freshRun('Find a hotel', 2).map((each) => ({ ...each, body: { ...each.body, ...small } }));
    expect((await sorted(run, options)).map(outlineOf)).toEqual([['Find a hotel', 2]]);
    const question = 'Suggest a title for my novel.';
    expect((await sorted([asking(question, 'Dust', small)], options)).map(outlineOf)).toEqual([
      [question, 1],
    ]);
  });
});

describe('many conversations', () => {
  const interleaved = (count: number, taskOf = (index: number) => `Task ${index}`) => {
    const runs = Array.from({ length: count }, (_, index) =>
      traffic({
        ...AGENT,
        looks: [1, 2],
        removal: 'placeholder',
        keeps: () => false,
        name: `n${index}`,
        task: taskOf(index),
      }),
    );
    return [0, 1, 2].flatMap((turn) => runs.map((run) => run[turn]));
  };
  const requestOf = ({ body }) => anthropic.request(body) ?? expect.unreachable();

  test('stay whole, with few files open', async () => {
    const folder = tempFolder();
    const openFiles = () => (process.platform === 'win32' ? 0 : readdirSync('/dev/fd').length);
    const before = openFiles();
    let most = before;
    const onSession = () => {
      most = Math.max(most, openFiles());
    };
    const sessions = await sortIntoSessions(
      folder,
      interleaved(100, () => 'Look.'),
      { onSession },
    );
    expect(sessions.map(outlineOf)).toEqual(Array(100).fill(['Look.', 3]));
    expect(most - before).toBeLessThan(50);
  });

  test('notice that a log was deleted while its file was closed', async () => {
    const folder = tempFolder();
    const recorder = new Recorder(folder, { via: 'proxy', format: 'test', name: 'test' });
    const exchanges = interleaved(40);
    for (const [index, each] of exchanges.slice(0, 41).entries()) {
      if (index === 40) rmSync(join(folder, recorder.sessions[0]), { recursive: true });
      await recorder.take({
        type: 'exchange',
        request: requestOf(each),
        response: anthropic.response(each.response),
      });
    }
    await recorder.close();
    expect([recorder.sessions.length, readdirSync(folder).length]).toEqual([41, 40]);
  });

  test.each([
    [{ most: 2, few: 1, logBytes: 1e9 }, 'Over 2 conversations are open'],
    [{ most: 9, few: 2, logBytes: 100 }, 'hold over 100 B of text'],
  ])('past %o, say so once', async (limits, cause) => {
    const problems = [];
    const sessions = await sorted(interleaved(3), { limits, onProblem: (text) => problems.push(text) });
    expect(sessions).toHaveLength(9);
    expect(problems).toEqual([expect.stringContaining(cause)]);
  });
});
