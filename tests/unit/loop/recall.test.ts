import { readdir, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { spellOut } from '#shared/budget/selection';
import { warningsFor } from '#shared/findings/warnings';
import { Preview } from '#shared/forecast/preview';
import { Conversation } from '#shared/log/conversation';
import { buildBody } from '#shared/plan/body';
import { planAsSent, planSession, screenshotSeen } from '#shared/plan/plan';
import { tallyOf } from '#shared/replay/departures';
import { withoutText } from '../../../electron/export/without-text';
import { recallsIn } from '../../../renderer/context/recalls';
import { MODEL } from '../../support/arbitraries';
import { call, computer } from '../../support/fake-api';
import { lastBlocks, startInMemory } from '../../support/service';
import { cast, requestsOf, spawn } from './cast';

const click = (x) => computer('left_click', { coordinate: [x, 5] });
const recall = (image) => call('recall_image', { image });
/** Each leaves the screen otherwise than the one before. */
const clicks = (count) => Array.from({ length: count }, (_, index) => ({ calls: [click(index)] }));

const partsOf = ({ messages }) =>
  messages.flatMap(({ content }) => content).flatMap((it) => it.content ?? it);
const picturesIn = (body) => partsOf(body).flatMap(({ source }) => source?.data ?? []);
const textsIn = (body) => partsOf(body).flatMap(({ text }) => text ?? []);
const lastBody = (api) => api.received.at(-1).body;
const lastSent = ({ turns }) => spellOut(turns.at(-1).request.sent);
const lastPlan = (conversation) => planAsSent(conversation, conversation.turns.at(-1), MODEL);

async function play(script, settings = {}) {
  const started = await startInMemory(script, { recall: true, ...settings });
  expect(await started.session.ending).toMatchObject({ outcome: 'finished' });
  return started;
}

/** It can read the code only from the first picture that it was ever sent, and recalls that if it can. */
function codeReader() {
  let withCode: string | undefined;
  return ({ index, body }) => {
    withCode ??= picturesIn(body)[0];
    if (index < 5) return { calls: [click(index)] };
    if (picturesIn(body).includes(withCode)) return { text: 'The code is 7391.' };
    const number = /\[image (\d+) omitted]/.exec(textsIn(body).join())?.[1];
    return number ? { calls: [recall(Number(number))] } : { text: 'The code is 0000.' };
  };
}

describe('recall', () => {
  it('is off by default, and the model then loses the code at N = 3', async () => {
    const { api, conversation } = await play(codeReader(), { recall: undefined });
    expect(conversation.turns.at(-1).reply.content.at(-1).text).toBe('The code is 0000.');
    expect(JSON.stringify(lastBody(api))).not.toContain('recall');
  });

  it('brings the code back within N, as a new result that is stored once', async () => {
    const { api, conversation, session } = await play(codeReader());
    const { history, turns } = conversation;
    expect(turns.at(-1).reply.content.at(-1).text).toBe('The code is 7391.');
    expect(lastSent(conversation)).toEqual([4, 5, 6]);
    expect(textsIn(lastBody(api)).filter((words) => words.startsWith('[image'))).toEqual(
      [1, 2, 3].map((number) => `[image ${number} omitted]`),
    );
    expect(lastBlocks(api)[0].content).toMatchObject([
      { text: expect.stringMatching(/^Image 1, recalled.*old screenshot, not the current screen/) },
      { type: 'image' },
    ]);
    expect(recallsIn(lastPlan(conversation))).toEqual([{ original: 1, number: 6, isSent: true }]);

    const { ref } = history.image(1).image;
    expect(history.image(6).image).toEqual({ type: 'image', kind: 'recall', ref, recalls: 1 });
    const files = await readdir(dirname(session.journal.images.pathOf(ref)));
    expect(files.filter((name) => name.startsWith(ref.id))).toHaveLength(1);

    const pictures = picturesIn(lastBody(api));
    expect(buildBody(lastPlan(conversation), () => pictures.shift())).toEqual(lastBody(api));
    const lengths = api.received.map(({ body }) => Buffer.byteLength(JSON.stringify(body)));
    for (const events of [conversation.events, withoutText(conversation.events)])
      expect(
        planSession(new Conversation(events), MODEL, conversation.budget).map(({ bytes }) => bytes),
      ).toEqual(lengths);
  });

  it('is never taken for the screen by the judge, a click or a diff', async () => {
    const look = { calls: [computer('screenshot')] };
    const verdict = { text: '{"verdict": "pass", "reason": "Done."}' };
    const script = [
      ...clicks(2),
      { calls: [recall(1)] },
      look,
      { calls: [recall(1)] },
      { text: 'Done' },
      verdict,
    ];
    const { api, conversation } = await play(script, { judge: 'It is done' });
    const { history, turns } = conversation;
    expect(screenshotSeen(conversation, turns[3].request).number).toBe(2);
    expect(history.image(4).image.change.text).toMatch(/^Nothing has changed/);
    const [, current, old] = picturesIn(api.received.at(-2).body);
    expect(current).not.toBe(old);
    expect(picturesIn(lastBody(api))).toEqual([current]);
  });

  it('brings no diff with it, and names its original in a what-if that has none', async () => {
    const { conversation } = await play([...clicks(2), { calls: [recall(3)] }], { diff: true });
    const kinds = conversation.history.images.map(({ image }) => image.kind);
    expect(kinds).toEqual(['screenshot', 'diff', 'screenshot', 'recall']);
    const plans = planSession(conversation, MODEL, { ...conversation.budget, diff: false });
    expect(recallsIn(plans.at(-1))).toEqual([{ original: 2, number: 3, isSent: true }]);
  });

  it('at N = 1 yields to the screenshot that follows it, and alone displaces the screen', async () => {
    const script = [...clicks(2), { calls: [recall(1), click(9)] }, { calls: [recall(3)] }];
    const { conversation } = await play(script, { keep: 1 });
    const [crowded, alone] = new Preview(conversation, MODEL).asSent.slice(3);
    expect(recallsIn(crowded)).toEqual([{ original: 1, number: 3, isSent: false }]);
    // A recall of a recall is one of the original.
    expect(recallsIn(alone)).toEqual([{ original: 1, number: 5, isSent: true }]);
    expect(screenshotSeen(conversation, alone)).toBeUndefined();
    expect(warningsFor(alone).map(({ label }) => label)).toContain('No full screenshot');
  });

  it('takes several at once, also one that is still sent, without asking for approval', async () => {
    const look = { calls: [computer('screenshot')] };
    const { conversation } = await play([look, look, { calls: [recall(2), recall(1)] }], { approve: true });
    expect(lastSent(conversation)).toEqual([2, 3, 4]);
    expect(recallsIn(lastPlan(conversation)).map(({ original }) => original)).toEqual([2, 1]);
  });

  it('answers a wrong number with the right ones, and goes on with the batch', async () => {
    const wrong = [0, -1, 3, 1.5, '1', null, undefined].map(recall);
    const { api } = await play([
      { calls: [recall(1)] },
      ...clicks(2),
      { calls: [click(9), ...wrong, recall(2)] },
    ]);
    expect(textsIn(api.received[1].body).at(-1)).toMatch(/^There is no earlier image yet/);
    const [, ...answers] = lastBlocks(api);
    expect(answers.pop().content.at(-1).type).toBe('image');
    const refusal = { is_error: true, content: [{ text: expect.stringContaining('from 1 to 2.') }] };
    expect(answers).toMatchObject(wrong.map(() => refusal));
  });

  it.each([
    [{ keep: 0 }, /turned images off/],
    [{ recall: false }, /no tool named "recall_image"/],
  ])('is an error with %o', async (settings, words) => {
    const { api } = await play([...clicks(1), { calls: [recall(1)] }], settings);
    expect(lastBlocks(api)).toMatchObject([
      { is_error: true, content: [{ text: expect.stringMatching(words) }] },
    ]);
  });

  it('tells the model of a lost image, and logs the loss once', async () => {
    const { api, conversation, session, run } = await play(
      [...clicks(2), { text: 'Done' }, { calls: [recall(1), recall(1)] }],
      { keep: 1 },
    );
    await rm(session.journal.images.pathOf(conversation.history.image(1).image.ref));
    await run({ type: 'send', text: 'Look again' });
    const lost = {
      is_error: true,
      content: [{ text: expect.stringMatching(/^Image 1 is lost: its file is missing/) }],
    };
    expect(lastBlocks(api)).toMatchObject([lost, lost]);
    expect(conversation.events.filter(({ type }) => type === 'image_lost')).toHaveLength(1);
  });

  it('reaches back past a summary, whose writer is given the numbers', async () => {
    const full = { text: 'Half', stop: 'model_context_window_exceeded' };
    const script = [...clicks(2), full, { text: 'The code is in image 1.' }, { calls: [recall(1)] }];
    const { api, conversation, session, run } = await startInMemory(script, { recall: true });
    expect(await session.ending).toMatchObject({ outcome: 'context_full' });
    await run({ type: 'summarise' });
    expect(textsIn(api.received[3].body).join()).toMatch(/\[image 1 omitted].*\[image 2 omitted]/s);
    expect(lastSent(conversation)).toEqual([3]);
    expect(picturesIn(lastBody(api))).toEqual(picturesIn(api.received[1].body));
  });

  it('is a result like any other to the API’s own clearing', async () => {
    const { api, conversation } = await play([...clicks(3), { calls: [recall(1)] }], {
      keep: 2,
      serverClearing: true,
    });
    expect(picturesIn(lastBody(api)).at(-1)).toBe(picturesIn(lastBody(api))[0]);
    expect(conversation.turns.at(-1).reply.cleared.results).toBe(2);
  });

  it('is given to a child, for its own images', async () => {
    const { api } = await play(
      cast({
        'Do it': [...clicks(2), { calls: [spawn('Help', { desktop: 'borrow' })] }],
        Help: [...clicks(1), { calls: [recall(1), recall(2)] }],
      }),
      { agents: true },
    );
    const answers = requestsOf(api, 'Help').at(-1).body.messages.at(-1).content;
    expect(answers.map(({ is_error }) => is_error)).toEqual([undefined, true]);
  });

  it('is neither repeated nor compared by a replay', async () => {
    const { service, session, id } = await play([...clicks(2), { calls: [recall(1)] }]);
    await session.close();
    const replay = await service.sessions.replay(id);
    expect(await replay.ending).toEqual({ outcome: 'finished' });
    expect(tallyOf(replay.journal.conversation)).toMatchObject({ compared: 2, matched: 2 });
  });
});
