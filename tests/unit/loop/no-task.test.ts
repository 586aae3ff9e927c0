import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { digest } from '../../../electron/agent/digest';
import { withoutText } from '../../../electron/export/without-text';
import { findHome } from '../../../electron/store/home';
import { saveSettings } from '../../../electron/store/settings';
import { readInput } from '../../../shared/app/by-hand';
import { may } from '../../../shared/app/run-machine';
import { InputError } from '../../../shared/errors';
import { mispredictions } from '../../../shared/findings/warnings';
import { Preview } from '../../../shared/forecast/preview';
import { textOf } from '../../../shared/log/content';
import { modelOf } from '../../../shared/models/models';
import { useFakeApi } from '../../support/journal';
import { MemoryBackend } from '../../support/memory-backend';
import { createService, until } from '../../support/service';
import { tempFolder } from '../../support/temp';

async function openDesktop(settings = {}) {
  const api = await useFakeApi({ script: [] });
  vi.stubEnv('ANTHROPIC_API_KEY', undefined);
  const home = findHome(tempFolder());
  const service = await createService(home, new MemoryBackend());
  const { sessions } = service;
  const session = await sessions.start({ task: null, settings: { network: false, ...settings } });
  await session.ending;
  const { conversation, header } = session.journal;
  const { id } = header;
  const call = async (tool, input) => {
    sessions.callByHand(id, { tool, input: JSON.stringify(input) });
    await session.ending;
    return conversation.turns.at(-1).steps[0];
  };
  const give = async (text) => {
    await service.keys.set(api.key);
    await sessions.command(id, { type: 'send', text });
    return sessions.find(id).ending;
  };
  const listed = async (wanted = id) => (await service.listSessions()).find((each) => each.id === wanted);
  const preview = () => new Preview(conversation, modelOf(conversation.next.envelope.setup, {}));
  return { api, home, sessions, session, conversation, id, call, give, listed, preview };
}

describe('a desktop with no task', () => {
  it('opens with no key, is the person’s, and takes no order that needs a model', async () => {
    const { sessions, id, listed, conversation } = await openDesktop();
    for (const type of ['hand_back', 'summarise', 'judge', 'resume']) await sessions.command(id, { type });
    await expect(sessions.command(id, { type: 'send', text: 'Go' })).rejects.toThrow(/key/);
    const row = await listed();
    expect(row).toMatchObject({ state: 'idle', takenOver: true, awaitsTask: true, task: '', turns: 0 });
    expect(may(row, 'call')).toBe(true);
    expect(conversation.transcript.prologue).toEqual([]);
  });

  it('answers calls as it would a model’s, and plans requests that are neither sent nor billed', async () => {
    const { api, sessions, id, call, listed, preview, conversation } = await openDesktop({ keep: 2 });
    const click = await call('computer', { action: 'left_click', coordinate: [5, 5] });
    expect(click.call).toMatchObject({ toolset_name: 'computer', name: 'left_click' });
    expect(click.result.parts).toMatchObject([{ text: 'OK' }, { kind: 'screenshot' }]);
    const { result } = await call('computer', { action: 'left_click', coordinate: 'here' });
    expect([result.isError, textOf(result.parts)]).toEqual([true, expect.stringMatching(/^coordinate: /)]);
    await call('computer', { action: 'screenshot' });
    await sessions.command(id, { type: 'budget', budget: { keep: 1 } });
    await call('computer', { action: 'screenshot' });

    expect(conversation.turns.at(-1).request.sent).toEqual([[2, 2]]);
    expect(api.received).toEqual([]);
    expect(await listed()).toMatchObject({ turns: 4, cost: 0, takenOver: true });
    expect(preview().total()).toBeGreaterThan(0);
    expect(preview().isReported).toBe(false);
  });

  it('is not surprised that another session has left the first real request a cache', async () => {
    const { call, give, preview } = await openDesktop();
    await call('computer', { action: 'screenshot' });
    await give('Go');
    const row = preview().asSent[1];
    const usage = { ...row.turn.reply.usage, cacheRead: 5000 };
    expect(mispredictions({ ...row, turn: { ...row.turn, reply: { ...row.turn.reply, usage } } })).toEqual(
      [],
    );
  });

  it('gives its task to the model of that time, on the same desktop, without the calls by hand', async () => {
    const { api, home, session, conversation, call, give, listed, preview } = await openDesktop({
      systemPrompt: 'Be brief.',
    });
    const { sandbox } = session;
    await call('computer', { action: 'type', text: 'hunter2' });
    await saveSettings(home, { model: 'claude-haiku-4-5' });
    expect(await give('Pay the bill')).toMatchObject({ outcome: 'finished' });

    const [{ body }] = api.received;
    expect(body.model).toMatch('claude-haiku-4-5');
    expect(JSON.stringify(body.system)).toMatch('Be brief.');
    expect(body.messages).toMatchObject([
      { content: [{ text: 'Pay the bill' }, { text: expect.stringMatching(/by hand/) }, { type: 'image' }] },
    ]);
    expect(JSON.stringify(body) + digest(conversation, 10_000)).not.toMatch(/hunter2|would be here/);
    expect(session.sandbox).toBe(sandbox);
    const row = await listed();
    expect(row).toMatchObject({ title: 'Pay the bill', task: 'Pay the bill', takenOver: false });
    expect(preview().total()).toBeCloseTo(row.cost, 10);
    expect(preview().isReported).toBe(true);
    expect(JSON.stringify(withoutText(conversation.events))).not.toMatch(/hunter2|Pay the bill/);
    expect(() => session.callByHand({ tool: 'bash', input: '{}' })).toThrow(/has no task/);
  });

  it('keeps a model that was chosen for it, and forecasts a cold cache for the task', async () => {
    const { api, home, call, give, preview } = await openDesktop({ model: 'claude-opus-4-8' });
    await call('computer', { action: 'screenshot' });
    await saveSettings(home, { model: 'claude-haiku-4-5' });
    await give('Go');
    expect(api.received[0].body.model).toBe('claude-opus-4-8');
    expect(preview().asSent[1]).toMatchObject({ usage: { cacheRead: 0 }, miss: undefined });
  });

  it('takes neither a call nor a task during a call, which Stop ends', async () => {
    const { sessions, session, id, call, give, conversation } = await openDesktop();
    const waiting = call('computer', { action: 'wait', duration: 300 });
    await until(() => conversation.openSteps[0]?.started);
    await expect(call('bash', { command: 'ls' })).rejects.toThrow(/busy/);
    await expect(give('Go')).rejects.toThrow(/busy/);
    await sessions.command(id, { type: 'stop' });
    expect((await waiting).result.isError).toBe(true);
    expect(session.gate.isTakenOver).toBe(true);
    expect(await give('Go')).toMatchObject({ outcome: 'finished' });
  });

  it('opens again with no key once closed, and tells the model of no loss', async () => {
    const { api, sessions, id, give, listed } = await openDesktop();
    await sessions.command(id, { type: 'close' });
    await sessions.command(id, { type: 'resume' });
    await sessions.find(id).ending;
    expect(await listed()).toMatchObject({ hasDesktop: true, takenOver: true });
    await sessions.command(id, { type: 'close' });
    await give('Go');
    expect(api.received[0].body.messages).toMatchObject([{ content: [{ text: 'Go' }] }]);
  });

  it('has its calls repeated by a replay and by a fork', async () => {
    const { api, sessions, id, call, give, listed } = await openDesktop();
    await call('bash', { command: 'touch /tmp/mine' });
    await give('Go');

    const replay = await sessions.replay(id);
    expect(await replay.ending).toMatchObject({ outcome: 'finished' });
    expect(replay.journal.conversation.turns.map(({ request }) => request.byHand)).toEqual([true, undefined]);
    await expect(sessions.fork(id, { turn: 1 })).rejects.toThrow(/call by hand/);
    const fork = await sessions.fork(id, { turn: 2 });
    expect(await fork.ending).toMatchObject({ outcome: 'finished' });
    expect(api.received[1].body).toEqual(api.received[0].body);
    expect(await listed(fork.journal.header.id)).toMatchObject({ title: 'Go' });
    for (const { sandbox } of [replay, fork])
      expect((await (await sandbox.exec(['ls', '/tmp'])).toArray()).join('')).toMatch('mine');
  });
});

describe('typed input', () => {
  it.each([
    ['{action: 1}', /not JSON.*\{"action":"screenshot"\}/s],
    ['[]', /must be a JSON object/],
    ['{"action":"click"}', /one of: .*left_click.*zoom/],
  ])('refuses %s', (input, message) => {
    expect(() => readInput({ tool: 'computer', input })).toThrow(message);
  });

  it('is an object, or refused in words', () => {
    const check = (input) => {
      try {
        return readInput({ tool: 'bash', input: `\uFEFF${input}\r\n` }).constructor !== Array;
      } catch (error) {
        return error instanceof InputError;
      }
    };
    fc.assert(fc.property(fc.oneof(fc.string(), fc.json()), check), { seed: 1 });
  });
});
