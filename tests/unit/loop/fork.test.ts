import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { Preview } from '#shared/forecast/preview';
import { DEFAULT_BUDGET } from '#shared/log/options';
import { costOf } from '#shared/models/cost';
import { gapsIn } from '#shared/replay/gaps';
import { gather } from '../../../electron/export/contents';
import { ImageText } from '../../../electron/find/image-text';
import { RfbClient } from '../../../electron/sandbox/rfb/client';
import { encodeInput } from '../../../electron/sandbox/rfb/input';
import { deleteSession } from '../../../electron/service/session/removal';
import { StoredSession } from '../../../electron/service/stored/stored-session';
import { bash, computer } from '../../support/fake-api';
import { lastBlocks, startInMemory, until } from '../../support/service';
import { spawn, taskOf } from './cast';

const click = (x) => ({ thinking: `At ${x}`, calls: [computer('left_click', { coordinate: [x, 10] })] });
const run = (command) => ({ calls: [bash(command)] });
const DONE = { text: 'Done' };

async function record(script, settings = {}) {
  const recorded = await startInMemory([...script, DONE], settings);
  await recorded.session.ending;
  const fork = (options, id = recorded.id) => recorded.service.sessions.fork(id, options);
  const bodies = () => recorded.api.received.map(({ body }) => JSON.stringify(body));
  return { ...recorded, fork, bodies };
}

const eventOf = ({ journal }, type) => journal.conversation.events.findLast((event) => event.type === type);
const fileOf = async ({ sandbox }, path) => text(await sandbox.exec(['cat', path]));

/** Makes the desktop differ from what its log can tell. */
const meddle = (held) => async () => {
  await held().sandbox.helper.call('type', { text: 'unlogged' });
  return click(2);
};

describe('a fork', () => {
  it.each([1, 3, 5])("with nothing changed sends the original's turn %i to the byte", async (turn) => {
    const { fork, bodies, session } = await record([click(1), run('echo a >> /tmp/a'), click(2), click(3)], {
      keep: 1,
    });
    const log = () => readFile(join(session.journal.folder, 'events.jsonl'), 'utf8');
    const before = await log();
    const forked = await fork({ turn });
    expect(await forked.ending).toEqual({ outcome: 'finished' });
    expect(bodies().slice(5)).toEqual([bodies()[turn - 1]]);
    expect(eventOf(forked, 'rebuilt')).toMatchObject({ actions: turn - 1, problems: [] });
    if (turn > 2) expect(await fileOf(forked, '/tmp/a')).toBe('a\n');
    expect(await log()).toBe(before);
  });

  it('has the words that were read in the pictures that it inherits, and in no later one', async () => {
    const { fork, session, home } = await record([click(100), click(200)]);
    const pictures = session.journal.conversation.history.images.map(({ image }) => image.ref);
    const original = new ImageText(home, session.journal.folder);
    for (const picture of pictures) await original.read(picture, new AbortController().signal);
    const forked = await fork({ turn: 2 });
    await forked.ending;
    const copy = new ImageText(home, forked.journal.folder);
    expect(await copy.known(pictures[0].id)).toHaveProperty('lines');
    expect(await copy.known(pictures[1].id)).toBeUndefined();
  });

  it('is named after a task that was rewritten for it', async () => {
    const { fork } = await record([click(1)]);
    const forked = await fork({ turn: 2, edits: { lastMessage: 'Another task' } });
    await forked.ending;
    expect(forked.journal.header.task).toBe('Another task');
  });

  it('outlives its original, can be forked, and costs only what it spent itself', async () => {
    const { fork, bodies, service, id, api } = await record([click(1), click(2), click(3)]);
    const first = await fork({
      turn: 4,
      budget: { ...DEFAULT_BUDGET, keep: 2, pins: [1] },
      edits: { message: 'Look again' },
    });
    await first.ending;
    expect(first.journal.conversation.turns[3].request.sent).toEqual([
      [1, 1],
      [3, 3],
    ]);
    expect(lastBlocks(api).at(-1).text).toBe('Look again');
    await deleteSession(service, id);

    const second = await fork({ turn: 4 }, first.journal.header.id);
    await second.ending;
    expect(bodies().at(-1)).toBe(bodies().at(-2));
    expect(eventOf(second, 'rebuilt').actions).toBe(3);
    const { conversation, model } = await StoredSession.read(second.journal.folder, {});
    const own = costOf(conversation.turns[3].reply.usage, model.price);
    const listed = (await service.listSessions()).find((each) => each.id === second.journal.header.id);
    expect(listed).toMatchObject({
      cost: own,
      turns: 4,
      fork: { session: first.journal.header.id, turn: 4 },
    });
    expect(new Preview(conversation, model).total()).toBeCloseTo(own, 10);
  });

  it.each([
    { edits: { model: 'claude-sonnet-4-6' } },
    { edits: { system: 'Be brief.', lastMessage: 'Do that' } },
    { rules: { agents: true, recall: true }, network: true },
  ])('is accepted by the API with %j', async (options) => {
    const { fork, bodies } = await record([click(1), click(2)]);
    const forked = await fork({ turn: 3, ...options });
    expect(await forked.ending).toEqual({ outcome: 'finished' });
    const words = options.edits
      ? Object.values(options.edits)
      : ['spawn_agent', 'call recall_image', 'can reach the network'];
    for (const word of words) expect(bodies().at(-1)).toContain(word);
    const { conversation, model } = await StoredSession.read(forked.journal.folder, {});
    expect(new Preview(conversation, model).total()).toBeGreaterThan(0);
  });

  it('gives an inherited turn the tools that it had, unless asked for others', async () => {
    const { fork, bodies } = await record([click(1)]);
    const { journal, ending } = await fork({ turn: 2, rules: { recall: true } });
    await ending;
    await (await fork({ turn: 1 }, journal.header.id)).ending;
    expect(bodies().at(-1)).toBe(bodies()[0]);
    await (await fork({ turn: 1, rules: { recall: true } }, journal.header.id)).ending;
    expect(bodies().at(-1)).toContain('recall_image');
  });

  it('takes an answer of Ask again as its reply, and does not ask for it again', async () => {
    const { service, id, api } = await record([click(1), DONE, run('echo b > /tmp/b')]);
    const { handlers, dispose } = service.connect(() => {});
    const variant = { session: id, turn: 2, edits: { message: 'Write b' } };
    const { answer } = await handlers.askAgain(variant);
    const forked = service.sessions.find((await handlers.fork({ ...variant, answer })).session);
    expect(await forked.ending).toEqual({ outcome: 'finished' });
    expect(api.received).toHaveLength(4);
    expect(await fileOf(forked, '/tmp/b')).toBe('b\n');
    const stored = await StoredSession.read(forked.journal.folder, {});
    expect(await stored.rebuild(stored.turn(2))).toMatchObject({ body: api.received[2].body, warnings: [] });
    await expect(
      handlers.fork({ ...variant, answer: { ...answer, stopReason: 'max_tokens' } }),
    ).rejects.toThrow('cannot be acted on');
    dispose();
  });

  it('waits for the user after a departure, with nothing spent, and then tells the model', async () => {
    const started = await startInMemory([click(1), meddle(() => started.session), DONE]);
    const { service, id, api, session } = started;
    await session.ending;
    const forked = await service.sessions.fork(id, { turn: 3 });
    await until(() => eventOf(forked, 'rebuilt'));
    expect(eventOf(forked, 'rebuilt').difference.regions.length).toBeGreaterThan(0);
    expect([forked.gate.phase, api.received.length]).toEqual(['paused', 3]);
    forked.handle({ type: 'resume' });
    await forked.ending;
    expect(lastBlocks(api).slice(-2)).toMatchObject([
      { text: expect.stringContaining('not the same') },
      { type: 'image' },
    ]);
  });

  it('starts over on a new desktop after Stop or a crash, but not with the network on', async () => {
    const { fork, service, backend, bodies } = await record([
      run('echo a >> /tmp/a'),
      run('sleep 0.5 | true'),
    ]);
    const interrupt = async (network) => {
      const forked = await fork({ turn: 3, network });
      await until(() => forked.activity?.done === 1);
      forked.handle({ type: 'stop' });
      expect(await forked.ending).toEqual({ outcome: 'stopped' });
      // As a crash does, this leaves the half-built container behind.
      forked.sandbox.detach();
      await forked.close();
      const { id } = forked.journal.header;
      await service.sessions.command(id, { type: 'resume' });
      return service.sessions.find(id);
    };
    const again = await interrupt(false);
    expect(await again.ending).toEqual({ outcome: 'finished' });
    expect(await fileOf(again, '/tmp/a')).toBe('a\n');
    expect(await backend.list(again.journal.header.id)).toHaveLength(1);
    expect(bodies().slice(3)).toEqual([bodies()[2]]);
    expect((await (await interrupt(true)).ending).reason).toContain('fork it again');
  });

  it('goes on after a summary, and from a session that is running', async () => {
    const { fork, bodies, service, id, api } = await record([
      click(1),
      DONE,
      { text: 'I clicked.' },
      click(2),
      { hang: true },
    ]);
    await service.sessions.command(id, { type: 'summarise' });
    await until(() => api.received.length === 5);
    await (await fork({ turn: 4 })).ending;
    expect(bodies()[5]).toBe(bodies()[4]);
    expect(service.sessions.find(id).isRunning).toBe(true);
  });

  it("claims neither the original's children nor its place in a sweep", async () => {
    const delegates = ({ body }) => body.messages.length === 1 && taskOf(body) === 'Delegate';
    const { service } = await startInMemory((turn) => (delegates(turn) ? { calls: [spawn('Help')] } : DONE));
    const parent = await service.sessions.start({
      task: 'Delegate',
      settings: { agents: true, network: false },
      inSweep: true,
    });
    await parent.ending;
    const forked = await service.sessions.fork(parent.journal.header.id, { turn: 2 });
    await forked.ending;
    expect(parent.journal.conversation.run.children).toHaveLength(1);
    expect(forked.journal.conversation.run.children).toEqual([]);
    expect(forked.journal.header.inSweep).toBeUndefined();
    expect(gapsIn(forked.journal.conversation)).toEqual([
      { turn: 1, text: expect.stringContaining('child agent') },
    ]);
  });

  it('refuses a turn that there is not, and a replay', async () => {
    const { fork, service, id } = await record([click(1)]);
    await expect(fork({ turn: 3 })).rejects.toThrow('Choose one from 1 to 2');
    const replay = await service.sessions.replay(id);
    await expect(fork({ turn: 1 }, replay.journal.header.id)).rejects.toThrow('Fork its recording');
  });
});

it("repeats a take-over's input in forks and replays, and keeps it out of exports", async () => {
  const { fork, service, session, id, run: order, home, bodies } = await record([click(1)]);
  session.handle({ type: 'take_over' });
  const viewer = await service.openViewer(id);
  const client = await RfbClient.connect(viewer);
  const inputs = [
    { x: 5, y: 6, buttons: 1 },
    { keysym: 0x70, down: true },
    { keysym: 0x70, down: false },
  ];
  for (const input of inputs) viewer.write(encodeInput(input));
  await client.updates(() => {}).next();
  viewer.destroy();
  session.handle({ type: 'hand_back' });
  await order({ type: 'send', text: 'Go on' });

  const forked = await fork({ turn: 3 });
  await forked.ending;
  expect(eventOf(forked, 'rebuilt')).toEqual(
    expect.objectContaining({ actions: 2, compared: { excused: [], actionsAfter: 0 } }),
  );
  expect(bodies().at(-1)).toBe(bodies().at(-2));
  const replay = await service.sessions.replay(id);
  await replay.ending;
  expect(replay.sandbox.glance().pixels.equals(session.sandbox.glance().pixels)).toBe(true);
  expect(gapsIn(session.journal.conversation)).toEqual([]);

  session.journal.append({ type: 'set_up', command: 'echo hunter2' });
  for (const leaveOut of ['text', 'screenshots'])
    expect(JSON.stringify(await gather(session.journal.folder, home, [leaveOut]))).not.toMatch(
      /hunter2|keysym/,
    );

  await rm(join(session.journal.folder, 'supplies'), { recursive: true });
  const lacking = await fork({ turn: 3 });
  await until(() => eventOf(lacking, 'rebuilt'));
  expect(eventOf(lacking, 'rebuilt').problems).toEqual([expect.stringContaining('not repeated')]);
});
