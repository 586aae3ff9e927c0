import { Transformer } from '@napi-rs/image';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { spellOut } from '#shared/budget/selection';
import { findingOf } from '#shared/findings/finding';
import { warningsFor } from '#shared/findings/warnings';
import type { Preview } from '#shared/forecast/preview';
import { DEFAULT_BUDGET } from '#shared/log/options';
import { buildBody } from '#shared/plan/body';
import { anthropic } from '../../../electron/traffic/dialects/anthropic';
import { greyPng } from '../../../electron/traffic/sorting/picture-store';
import { imageBlock } from '../../support/agents/other-logs';
import { tempFolder } from '../../support/temp';
import { type Habits, sortIntoSessions, traffic } from './other-agent';

const SEEDED = { seed: 6, numRuns: 60 };
const last = (count: number) => (number: number, total: number) => number > total - count;
const sentBy = ({ asSent }: Preview) => asSent.map(({ sent }) => spellOut(sent));
const PLAIN: Habits = {
  task: 'Look.',
  looks: Array.from({ length: 25 }, (_, index) => index),
  usesTools: true,
  removal: 'placeholder',
  keeps: last(2),
};

const habits = fc.record({
  task: fc.constantFrom('Sort the files.', 'Fix the typo.'),
  looks: fc.array(fc.nat(2), { minLength: 1, maxLength: 7 }),
  usesTools: fc.boolean(),
  removal: fc.constantFrom('placeholder', 'note', 'image', 'messages'),
  keeps: fc.integer({ min: 1, max: 4 }).map(last),
  repeatsItself: fc.boolean(),
});

/** With no id, no response and the same words, a window over identical screenshots is the same body again. */
const isDecidable = ({ usesTools, repeatsItself, removal }: Habits, hasResponses: boolean) =>
  hasResponses || usesTools || !repeatsItself || removal !== 'messages';

describe('what another agent sent', () => {
  test('is recovered from its requests, however it prunes and whatever it repeats', async () => {
    const folder = await tempFolder();
    await fc.assert(
      fc.asyncProperty(habits, fc.boolean(), async (agent, hasResponses) => {
        fc.pre(isDecidable(agent, hasResponses));
        const exchanges = traffic(agent);
        const sessions = await sortIntoSessions(
          folder,
          hasResponses ? exchanges : exchanges.map(({ body }) => ({ body })),
        );
        expect(sessions.map(sentBy)).toEqual([exchanges.map(({ sent }) => sent)]);
        expect(sessions[0].conversation.history.images).toHaveLength(agent.looks.length);
      }),
      { ...SEEDED, numRuns: 200 },
    );
  });

  test('is sorted into its conversations when they are interleaved', async () => {
    const folder = await tempFolder();
    const agents = fc.array(habits, { minLength: 2, maxLength: 3 });
    await fc.assert(
      fc.asyncProperty(agents, fc.infiniteStream(fc.nat()), async (all, choices) => {
        const runs = all.map((agent, index) =>
          traffic({ ...agent, name: `n${index}`, repeatsItself: agent.usesTools }),
        );
        const queues = runs.map((run) => [...run]);
        const mixed = [];
        for (let left = queues; left.length > 0; left = left.filter((queue) => queue.length > 0)) {
          mixed.push(...left[choices.next().value % left.length].splice(0, 1));
        }
        const sessions = await sortIntoSessions(folder, mixed);
        const expected = runs.map((run) => run.map(({ sent }) => sent));
        const sorted = (all: number[][][]) => all.map((each) => JSON.stringify(each)).sort();
        expect(sorted(sessions.map(sentBy))).toEqual(sorted(expected));
      }),
      SEEDED,
    );
  });

  test('follows an image back in when the agent sends it again', async () => {
    const exchanges = traffic({
      ...PLAIN,
      removal: 'messages',
      keeps: (number, total) => total === 6 || number === total,
    });
    const [session] = await sortIntoSessions(await tempFolder(), exchanges.slice(0, 8));
    expect(sentBy(session).slice(5)).toEqual([[5], [1, 2, 3, 4, 5, 6], [7]]);
  });

  test('keeps a retry after a failure in the same session', async () => {
    const [first, second, third] = traffic(PLAIN);
    const overloaded = { type: 'error', error: { message: 'Overloaded' } };
    const log = [
      { ...first, response: overloaded },
      first,
      { ...second, response: overloaded },
      second,
      third,
    ];
    const sessions = await sortIntoSessions(await tempFolder(), log);
    expect(sessions.map(sentBy)).toEqual([[[], [], [1], [1], [1, 2]]]);
    expect(sessions[0].asSent.map(({ cost }) => cost === 0)).toEqual([true, false, true, false, false]);
  });

  test('is rebuilt without the messages that it deleted, while the slider restores only their images', async () => {
    const exchanges = traffic({ ...PLAIN, removal: 'messages' }).slice(0, 6);
    const [session] = await sortIntoSessions(await tempFolder(), exchanges);
    const data = ({ ref }) => imageBlock(ref.width - 200).source.data;
    const rebuilt = buildBody(session.asSent[5], data);
    expect(JSON.parse(JSON.stringify(rebuilt.messages))).toEqual(exchanges[5].body.messages);
    const ours = session.whatIf({ ...DEFAULT_BUDGET, keep: 4 })[5];
    expect(spellOut(ours.sent)).toEqual([2, 3, 4, 5]);
    expect(ours.style.omitted).toEqual(session.asSent[5].style.omitted);
    expect(ours.imageTokens).toBeGreaterThan(session.asSent[5].imageTokens);
    expect(session.asSent[5].inputTokens).toBe(session.asSent[3].inputTokens);
  });

  test('marks a continued server-side thread as partial', async () => {
    const [first, second] = traffic(PLAIN);
    const thread = { type: 'continue', previous_message_id: 'msg_1' };
    const [session, ...others] = await sortIntoSessions(await tempFolder(), [
      { ...first, response: { ...first.response, id: 'msg_1' } },
      { body: { thread, messages: second.body.messages.slice(-1) } },
    ]);
    expect([sentBy(session), others]).toEqual([[[], [1]], []]);
    expect(warningsFor(session.asSent[1])[0].label).toBe('Partial');
    expect(findingOf(session).policy).toBe('leaves its history to the server');
  });
});

describe('the finding', () => {
  const findingFor = async (changes: Partial<Habits>) =>
    findingOf((await sortIntoSessions(await tempFolder(), traffic({ ...PLAIN, ...changes })))[0]);

  test.each<[string, Habits['keeps']]>([
    ['keeps the last 2 images', last(2)],
    ['keeps the last image', last(1)],
    ['elides every image', last(0)],
    ['never elides', () => true],
    [
      'elides in chunks of 10, and sends up to 12 images',
      (number, total) => number > Math.floor(Math.max(0, total - 3) / 10) * 10,
    ],
    ['keeps the first image and the last 2 images', (number, total) => number === 1 || number > total - 2],
    ['elides by no fixed rule, and sends up to 9 at a time', (number, total) => (total - number) % 3 === 0],
  ])('says "%s"', async (policy, keeps) => {
    expect((await findingFor({ keeps })).policy).toBe(policy);
  });

  test('names the cache breaks, and what our marks would save', async () => {
    const task = 'A long brief. '.repeat(2000);
    const pruning = await findingFor({ task, marks: true });
    expect(pruning.cacheBreaks).toEqual(Array.from({ length: 23 }, (_, index) => index + 4));
    expect(pruning.costWithOurMarks).toBeLessThan(0.3 * Number(pruning.cost));
    const hoarding = await findingFor({ task, marks: true, keeps: () => true });
    expect(hoarding.cacheBreaks).toEqual([]);
    expect(hoarding.costWithOurMarks).toBeCloseTo(Number(hoarding.cost), 2);
  });

  test('blames a changing system prompt, and not the history', async () => {
    const log = traffic({ ...PLAIN, keeps: last(3), marks: true })
      .slice(0, 6)
      .map(({ body }, index) => ({ body: { ...body, system: `It is 9:0${Math.min(index, 2)}.` } }));
    expect(findingOf((await sortIntoSessions(await tempFolder(), log))[0]).details[0]).toBe(
      '4 cache breaks in 6 requests: the system prompt changes at turns 2–3; the history is edited at turns 5–6.',
    );
  });

  test('finds no cache to break where there are no marks', async () => {
    const { details } = await findingFor({ keeps: last(3) });
    expect(details.slice(0, 2)).toEqual([
      'It does not ask for caching, so it has no cache to read or to break.',
      expect.stringMatching(/^22 edits in 26 requests/),
    ]);
  });

  test('prices chunks at the most images that were sent', async () => {
    const keeps = (number, total) => number > Math.floor(Math.max(0, total - 3) / 10) * 10;
    const everyOther = traffic({ ...PLAIN, keeps }).filter((_, index) => index % 2 === 0);
    const { details } = findingOf((await sortIntoSessions(await tempFolder(), everyOther))[0]);
    expect(details.at(-1)).toContain('N = 12 in batches of 10');
  });

  test.each([
    ['placeholder', 'screenshot'],
    ['image', 'screenshot'],
    ['image', 'left_click'],
  ] as const)('is told from one body that lost each old %s of a %s', async (removal, action) => {
    const exchanges = traffic({ ...PLAIN, removal, keeps: last(3) }).slice(0, 8);
    const body = JSON.parse(JSON.stringify(exchanges[7].body).replaceAll('screenshot', action));
    const [session] = await sortIntoSessions(await tempFolder(), [{ body }]);
    expect(findingOf(session).headline).toMatch(/keeps the last 3 images.*sends 3 of 7/);
    expect(sentBy(session)).toEqual(exchanges.map(({ sent }) => sent));
  });

  test.each([true, false])('costs one body like its whole log, with cache marks %s', async (marks) => {
    const log = traffic({ ...PLAIN, task: 'A long brief. '.repeat(2000), marks, keeps: () => true });
    const costOf = async (part) => findingOf((await sortIntoSessions(await tempFolder(), part))[0]).cost;
    expect(await costOf(log.slice(-1))).toBeCloseTo(Number(await costOf(log)), 3);
  });

  test('sees no lost image in a click that never returns one', async () => {
    const { body } = traffic({ ...PLAIN, removal: 'image', keeps: (number) => number % 2 === 0 })[4];
    const clicks = JSON.parse(JSON.stringify(body).replaceAll('screenshot', 'left_click'));
    expect(findingOf((await sortIntoSessions(await tempFolder(), [{ body: clicks }]))[0]).policy).toBe(
      'never elides',
    );
  });

  test('flags base64 in text, and labels what it does not know', async () => {
    const content = [
      { type: 'text', text: `{"screenshot": "${imageBlock(1).source.data}"}` },
      { type: 'hologram', data: 'A'.repeat(5000) },
      { type: 'image', source: { type: 'url', url: 'https://me:secret@example.test/a.png?key=secret' } },
    ];
    const [session] = await sortIntoSessions(await tempFolder(), [
      { body: { model: 'other-1', metadata: { user_id: 'secret' }, messages: [{ role: 'user', content }] } },
    ]);
    const { alerts, caveats } = findingOf(session);
    expect(alerts.join()).toMatch(/base64 were pasted into text, at turn 1/);
    expect(caveats.join()).toMatch(/other-1.*no price.*rules are not known.*1 given by URL.*1 × hologram/);
    expect(JSON.stringify(session.conversation.events)).not.toMatch(/secret|A{5000}/);
  });
});

test('a grey stand-in is a real PNG of its size', async () => {
  expect(await new Transformer(greyPng({ width: 1023, height: 767 })).metadata()).toMatchObject({
    width: 1023,
    height: 767,
  });
});

test('the Messages dialect refuses any other JSON without throwing', () => {
  const block = fc.record(
    {
      type: fc.constantFrom('text', 'image', 'tool_use', 'tool_result', 'thinking'),
      content: fc.jsonValue(),
      source: fc.jsonValue(),
      text: fc.jsonValue(),
    },
    { requiredKeys: ['type'] },
  );
  const message = fc.record({ role: fc.constantFrom('user', 'assistant'), content: fc.array(block) });
  fc.assert(
    fc.property(fc.jsonValue(), fc.array(message, { minLength: 1 }), (noise, messages) => {
      expect([anthropic.request(noise), anthropic.response(noise), anthropic.stream([noise])]).toEqual([
        undefined,
        undefined,
        undefined,
      ]);
      expect(anthropic.request({ messages })?.items).toHaveLength(
        messages.flatMap(({ content }) => content).length,
      );
    }),
    SEEDED,
  );
});
