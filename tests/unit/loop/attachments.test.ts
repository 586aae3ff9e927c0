import { randomUUID } from 'node:crypto';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { imageDimensionsFromData } from 'image-dimensions';
import { describe, expect, it } from 'vitest';
import { spellOut } from '#shared/budget/selection';
import { Conversation } from '#shared/log/conversation';
import { pinsLeftOut } from '#shared/plan/pins';
import { planAsSent, planSession, screenshotSeen } from '#shared/plan/plan';
import { filesAt } from '../../../electron/agent/attachments/attachments';
import { gather } from '../../../electron/export/contents';
import { StoredSession } from '../../../electron/service/stored/stored-session';
import { sha256 } from '../../../electron/store/content/images';
import { findHome } from '../../../electron/store/home';
import { MODEL } from '../../support/arbitraries';
import { computer, imagesIn } from '../../support/fake-api';
import { useFakeApi } from '../../support/journal';
import { MemoryBackend } from '../../support/memory-backend';
import { createService, until } from '../../support/service';
import { picture } from '../../support/sessions/image-files';
import { saved, tempFolder } from '../../support/temp';
import { heldReply, spawn } from './cast';

const [red, blue] = await Promise.all([picture(60, 40).png(), picture(60, 40, [0, 0, 255]).png()]);
const [RED, BLUE] = [sha256(red), sha256(blue)];
const click = (x) => ({ calls: [computer('left_click', { coordinate: [x, 5] })] });
const done = { text: 'Done' };
const sentBy = ({ turns }) => turns.map(({ request }) => spellOut(request.sent));
const lastImages = (api) => imagesIn(api.received.at(-1).body);

async function start(script, { settings = {}, ...others } = {}) {
  const api = await useFakeApi({ script });
  const home = findHome(tempFolder());
  const service = await createService(home, new MemoryBackend());
  const session = await service.sessions.start({
    task: 'Match it',
    settings: { network: false, ...settings },
    from: { attach: [saved(red, 'mock-up.png')] },
    ...others,
  });
  const { header, conversation, folder } = session.journal;
  return { api, home, service, session, id: header.id, conversation, folder };
}

describe('an attached image', () => {
  it('is pinned within N beside other pins, is no screenshot, and rebuilds to the byte', async () => {
    const { api, session, conversation, folder } = await start(
      [click(1), click(2), click(3), click(4), done],
      { pins: [2] },
    );
    await session.ending;
    expect(sentBy(conversation)).toEqual([[1], [1, 2], [1, 2, 3], [1, 2, 4], [1, 2, 5]]);
    expect(api.received[0].body.messages[0].content).toMatchObject([
      { text: expect.stringContaining('attached "mock-up.png"') },
      { source: { data: red.toString('base64') } },
      { text: 'Match it' },
    ]);
    expect(screenshotSeen(conversation, conversation.turns[0].request)).toBeUndefined();
    expect(conversation.history.image(2).image.change).toBeUndefined();
    const stored = await StoredSession.read(folder, {});
    for (const [index, { raw }] of api.received.entries())
      expect(JSON.stringify((await stored.rebuild(stored.turn(index + 1))).body) === raw).toBe(true);
    const whatIf = planSession(conversation, MODEL, { ...conversation.budget, keep: 2, diff: true });
    expect(spellOut(whatIf.at(-1).sent)[0]).toBe(1);
  });

  it('goes like any other when unpinned, and warns when N has no room for it', async () => {
    const attach = filesAt([saved(blue, 'a.png')], false);
    const { session, conversation } = await start([click(1), done], { attach, settings: { keep: 1 } });
    await session.ending;
    expect(conversation.budget.pins).toEqual([1]);
    expect(sentBy(conversation)).toEqual([[2], [3]]);
    expect(conversation.transcript.prologue.at(-1).text).toContain('leaves 0 for 1 pinned image');
  });

  it('keeps its pin when another process sends it in mid-turn, until it is unpinned, and in a replay', async () => {
    const held = heldReply();
    const script = [held.reply, click(2), click(3), done, done];
    const { api, home, service, session, id, conversation } = await start(script);
    await until(() => api.received.length === 1);
    const other = await createService(home, new MemoryBackend());
    await other.sessions.sendToOtherProcess(id, 'And this', filesAt([saved(blue, 'b.png')]));
    expect(conversation.budget.pins).toEqual([1, 2]);
    held.give(click(1));
    await session.ending;
    expect(conversation.budget.pins).toEqual([1, 3]);
    expect(lastImages(api).slice(0, 2)).toEqual([RED, BLUE]);

    session.handle({ type: 'budget', budget: { pins: [3] } });
    session.handle({ type: 'send', text: 'More' });
    await session.ending;
    expect(sentBy(conversation).at(-1)).toEqual([3, 4, 5]);

    const replay = await service.sessions.replay(id);
    expect(await replay.ending).toEqual({ outcome: 'finished' });
    expect(sentBy(replay.journal.conversation)).toEqual(sentBy(conversation));
    expect(await replay.journal.images.read(conversation.history.image(3).image.ref)).toEqual(blue);
  });

  it("stays pinned in a replay that leaves out a take-over's screenshot", async () => {
    const { service, session, id, conversation } = await start([click(1), done, done, done]);
    await session.ending;
    for (const type of ['take_over', 'hand_back', 'resume']) session.handle({ type });
    await session.ending;
    const images = await service.sessions.storeAttachments(id, filesAt([saved(blue, 'b.png')]));
    session.handle({ type: 'send', text: 'And this', images });
    await session.ending;
    const replay = await service.sessions.replay(id);
    await replay.ending;
    expect([conversation.budget.pins, replay.journal.conversation.budget.pins]).toEqual([
      [1, 4],
      [1, 3],
    ]);
  });

  it('has a thumbnail even as a sliver', async () => {
    const slivers = await Promise.all([picture(2, 1500).png(), picture(1500, 1).png()]);
    const attach = filesAt(slivers.map((data) => saved(data, 'a.png')));
    const { service, session, id } = await start([done], { attach });
    await session.ending;
    const thumbnails = await Promise.all(
      slivers.map((data) => service.readImage(id, sha256(data), 'thumbnail')),
    );
    expect(thumbnails.map(({ data }) => imageDimensionsFromData(data))).toMatchObject([
      { width: 2, height: 1500 },
      { width: 256, height: 1 },
    ]);
  });

  it('is inherited by a fork, which can add its own', async () => {
    const { api, service, session, id } = await start([click(1), done, click(2), click(3), done]);
    await session.ending;
    const attach = filesAt([saved(blue, 'b.png')]);
    const fork = await service.sessions.fork(id, { turn: 2, edits: { message: 'No, this' }, attach });
    await fork.ending;
    expect(lastImages(api).slice(0, 2)).toEqual([RED, BLUE]);
    expect(JSON.stringify(api.received.at(-1).body).match(/No, this/g)).toHaveLength(1);
  });

  it('is sent again after each summary', async () => {
    const summary = { text: 'Clicked.' };
    const { api, session, conversation } = await start([
      done,
      summary,
      done,
      summary,
      click(1),
      click(2),
      click(3),
      done,
    ]);
    for (const _round of [1, 2]) {
      await session.ending;
      session.handle({ type: 'summarise' });
    }
    await session.ending;
    expect(sentBy(conversation).at(-1)).toEqual([3, 5, 6]);
    expect(lastImages(api)[0]).toBe(RED);
    expect(pinsLeftOut(planAsSent(conversation, conversation.turns.at(-1), MODEL))).toEqual([]);
  });

  it.each([true, false])('reaches a child agent only with the context (%s)', async (inherits) => {
    const child = spawn('Look', { inherit_context: inherits, desktop: 'borrow' });
    const { api, session } = await start([{ calls: [child] }, done, done], { settings: { agents: true } });
    await session.ending;
    expect(api.received[1].body.messages[0].content.at(-1).text).toBe('Look');
    expect(imagesIn(api.received[1].body)).toEqual(inherits ? [RED] : []);
  });

  it('leaves an export with the pixels, and its name with the text', async () => {
    const { home, session, conversation, folder } = await start([done]);
    await session.ending;
    const exported = async (leaveOut) => (await gather(folder, home, leaveOut)).sessions[0];
    const [blind, mute] = [await exported(['screenshots']), await exported(['text'])];
    expect(JSON.stringify(blind)).not.toContain(RED);
    expect(mute.pictures).toMatchObject([{ id: RED }]);
    expect(JSON.stringify(mute.events)).not.toContain('mock-up');
    const { budget, history } = new Conversation(mute.events);
    expect([budget.pins, history.extent.bytes]).toEqual([[1], conversation.history.extent.bytes]);
  });

  it("stays among a window's uploads until a message with it has been taken", async () => {
    const { api, home, service, session, id } = await start([done, done]);
    await session.ending;
    const { handlers } = service.connect(() => {});
    const image = { upload: randomUUID(), name: 'pasted.png', pinned: true };
    await handlers.appendAttachment({ ...image, base64: blue.toString('base64') });
    await handlers.finishAttachment(image);
    await expect(handlers.send({ session: 'sample', text: '', attach: [image] })).rejects.toThrow(
      'recording',
    );
    await handlers.send({ session: id, text: '', attach: [image] });
    await session.ending;
    expect(lastImages(api)).toEqual([RED, BLUE]);
    expect(await readdir(join(home.root, 'unsent'))).toEqual([]);
  });
});
