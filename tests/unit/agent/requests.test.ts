import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { warningsFor } from '#shared/findings/warnings';
import { Preview } from '#shared/forecast/preview';
import { text } from '#shared/log/content';
import { modelIds } from '#shared/models/models';
import { planSession } from '#shared/plan/plan';
import { Claude } from '../../../electron/claude/claude';
import { StoredSession } from '../../../electron/service/stored/stored-session';
import { sha256 } from '../../../electron/store/content/images';
import { logPath } from '../../../electron/store/log-reader';
import { computer, imagesIn } from '../../support/fake-api';
import { converse } from '../../support/journal';

const look = { thinking: 'Let me see.', calls: [computer('screenshot')] };
const lastImages = (api) => imagesIn(api.received.at(-1).body);
const overloaded = { status: 529, type: 'overloaded_error', message: 'Overloaded' };

describe('the budget', () => {
  it('sends only the last of a screenshot and then two more in one message, at N = 1', async () => {
    const twice = { calls: [computer('screenshot'), computer('screenshot')] };
    const { api, exchange } = await converse({ script: [look, twice] }, { keep: 1 });
    const ids = await exchange(3);
    expect(ids).toHaveLength(3);
    expect(lastImages(api)).toEqual([ids[2]]);
  });

  it('brings images back when N is raised', async () => {
    const { api, journal, exchange, ask } = await converse({ script: () => look }, { keep: 1 });
    const ids = await exchange(4);
    journal.append({ type: 'budget', budget: { keep: 'all' } });
    await ask();
    expect(lastImages(api)).toEqual(ids);
  });

  it('sends none at 0, tells the model and warns', async () => {
    const { api, conversation, model, exchange } = await converse({ script: () => look }, { keep: 0 });
    await exchange(2);
    expect(lastImages(api)).toEqual([]);
    expect(api.received[0].body.system.at(-1).text).toMatch(/turned images off/);
    expect(warningsFor(new Preview(conversation, model).asSent[1])).toMatchObject([
      { label: 'No screenshot' },
    ]);
  });

  it('warns when a zoom takes the only place', async () => {
    const zoom = { calls: [computer('zoom', { region: [0, 0, 9, 9] })] };
    const { conversation, model, exchange } = await converse({ script: [look, zoom] }, { keep: 1 });
    await exchange(3);
    const labels = (keep) =>
      new Preview(conversation, model)
        .whatIf({ ...conversation.budget, keep })
        .map((row) => warningsFor(row)[0]?.label);
    expect(labels(1)).toEqual([undefined, undefined, 'No full screenshot']);
    expect(labels(2)).toEqual([undefined, undefined, undefined]);
  });

  it.each(modelIds({}))('elides on %s without a rejection, and plans every byte', async (id) => {
    const { api, conversation, model, exchange } = await converse(
      { script: () => look },
      { model: id, keep: 1, effort: 'low' },
    );
    await exchange(4);
    expect(api.received.map(({ raw }) => Buffer.byteLength(raw))).toEqual(
      planSession(conversation, model).map(({ bytes }) => bytes),
    );
    expect(api.received.at(-1).raw).toContain('"thinking":"Let me see."');
    expect(conversation.turns.at(-1).reply.droppedThinking ?? 0).toBe(model.bindsThinking ? 2 : 0);
  });
});

describe('images on disk', () => {
  it('reads only those that are sent', async () => {
    const { journal, exchange, ask } = await converse({ script: () => look }, { keep: 2 });
    const ids = await exchange(5);
    const read = vi.spyOn(journal.images, 'read');
    await ask();
    expect(read.mock.calls.map(([{ id }]) => id)).toEqual(ids.slice(-2));
  });

  it.each([
    ['missing', (path) => rmSync(path)],
    ['damaged', (path) => writeFileSync(path, 'not a picture')],
  ])('warns once about one that is %s, and gives its place to an older one', async (state, spoil) => {
    const { api, journal, conversation, exchange } = await converse({ script: () => look }, { keep: 2 });
    const ids = await exchange(3);
    spoil(journal.images.pathOf({ id: ids[2], mediaType: 'image/png' }));
    await exchange(2);
    expect(imagesIn(api.received[3].body)).toEqual([ids[0], ids[1]]);
    expect(conversation.turns.flatMap(({ remarks }) => remarks)).toMatchObject([
      { type: 'image_lost', id: ids[2], reason: `its file is ${state}` },
    ]);
  });
});

describe('nothing in the log spoils later requests', () => {
  it.each([
    ['a lone surrogate', { parts: [text('cut \ud83d')], isError: false }],
    ['blank output', { parts: [text('\n')], isError: false }],
    ['an error with no words', { parts: [], isError: true }],
  ])('%s', async (_, result) => {
    const { api, journal, conversation, ask } = await converse({ script: [look] });
    await ask();
    journal.append({ type: 'result', call: conversation.openSteps[0].call.id, ...result });
    await ask();
    expect(api.received.map(({ status }) => status)).toEqual([200, 200]);
  });

  it('a result whose line is broken', async () => {
    const { api, journal, exchange, ask } = await converse({ script: () => look });
    await exchange(3);
    await ask();
    const path = logPath(journal.folder);
    writeFileSync(path, readFileSync(path, 'utf8').replace('{"type":"result"', '{"type":"resu'));
    const stored = await StoredSession.read(journal.folder, {});
    const { warnings, ...request } = await stored.rebuild(stored.turn());
    expect(warnings).toEqual([expect.stringContaining('not the body that turn 4 sent')]);
    await new Claude().ask(request);
    expect(imagesIn(api.received.at(-1).body)).toHaveLength(2);
  });

  it.each([{}, { text: ' ' }, { thinking: 'Hm.' }])('a reply of %j', async (reply) => {
    const { api, journal, ask } = await converse({ script: [reply] });
    await ask();
    journal.append({ type: 'message', from: 'user', parts: [text('Hello?')] });
    await ask();
    expect(api.received[1]).toMatchObject({ status: 200, body: { messages: [{ role: 'user' }] } });
  });
});

describe('failures', () => {
  it('retries an overload as the same turn, when the API says to', async () => {
    const { api, conversation, activities, ask } = await converse({
      script: [{ error: { ...overloaded, headers: { 'retry-after': '0' } } }],
    });
    await ask();
    expect(api.received.map(({ status }) => status)).toEqual([529, 200]);
    expect(conversation.turns).toMatchObject([{ failure: undefined, reply: { stopReason: 'end_turn' } }]);
    expect(activities).toContainEqual(expect.objectContaining({ kind: 'retrying' }));
  });

  it.each([{ streamError: overloaded }, { cut: true }])(
    'retries a stream that ends in %j, keeping none of it',
    async (end) => {
      const { conversation, ask } = await converse({ script: [{ ...look, ...end }] });
      await ask();
      expect(conversation.turns[0].reply.content).toEqual([text('Done.')]);
    },
  );

  it.each([
    [
      { status: 401, type: 'authentication_error', message: 'invalid key' },
      /401: invalid key\. Check the API key/,
    ],
    [{ status: 429, type: 'rate_limit_error', message: 'Spend cap reached' }, /spend limits/],
  ])('does not retry %j', async (error, message) => {
    const { api, ask } = await converse({ script: [{ error }] });
    await expect(ask()).rejects.toThrow(message);
    expect(api.received).toHaveLength(1);
  });
});

it('logs the SHA-256 of the whole body, with its images and any text', async () => {
  const talk = await converse(
    { script: () => ({ text: 'Ça va — 好 😀', calls: [computer('screenshot')] }) },
    { keep: 2 },
  );
  await talk.exchange(4);
  const stored = await StoredSession.read(talk.journal.folder, {});
  const { body } = await stored.rebuild(stored.turn(4));
  expect(imagesIn(body)).toHaveLength(2);
  expect(talk.conversation.turns[3].request.hash).toBe(sha256(JSON.stringify(body)));
});
