import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, it } from 'vitest';
import { deleteSession } from '../../../electron/service/session/removal';
import { cli } from '../../support/cli';
import { BUILD_TIMEOUT_MS, ensureImage, execIn } from '../../support/docker';
import { bash, computer } from '../../support/fake-api';
import { requires } from '../../support/requires';
import { containersOf, createService, lastBlocks, startSession, until } from '../../support/service';

const describeDocker = await requires('docker');
const busy = () => ({ calls: [bash('true')] });
const count = ({ events }, type) => events.filter((event) => event.type === type).length;

describeDocker('steering', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('delivers hundreds of messages once and in order, from here and afar, while N changes', async () => {
    let sending = true;
    const { api, home, service, id, session } = await startSession(
      () => (sending ? { calls: [computer('screenshot')] } : {}),
      { maxTurns: 10_000, maxCost: 1000 },
    );
    const other = await createService(home);
    const stream = async (sessions, name, length) => {
      for (let index = 0; index < length; index++) {
        await sessions.command(id, { type: 'send', text: `${name}-${index}` });
        if (index % 7 === 0)
          await sessions.command(id, {
            type: 'budget',
            budget: { ...session.journal.conversation.budget, keep: index % 4 },
          });
        await sleep(10);
      }
    };
    await Promise.all([stream(service.sessions, 'near', 300), stream(other.sessions, 'far', 25)]);
    sending = false;
    expect(await session.ending).toEqual({ outcome: 'finished' });
    for (const [name, length] of [
      ['near', 300],
      ['far', 25],
    ]) {
      expect(api.received.at(-1).raw.match(new RegExp(`${name}-\\d+`, 'g'))).toEqual(
        Array.from({ length }, (_, index) => `${name}-${index}`),
      );
    }
    expect(api.received.length).toBeGreaterThan(3);
  });

  it('pauses before the next request or action, steps one turn, and resumes', async () => {
    const pause = async () => {
      await started.service.sessions.command(started.id, { type: 'pause' });
      return busy();
    };
    const started = await startSession([pause, busy, busy]);
    const { api, service, id, conversation, run } = started;
    await until(() => conversation.openSteps.length === 1);
    expect(await service.listSessions()).toContainEqual(expect.objectContaining({ id, paused: true }));
    expect(count(conversation, 'action')).toBe(0);

    for (const turns of [1, 2]) {
      await service.sessions.command(id, { type: 'step' });
      await until(() => count(conversation, 'paused') === turns + 1);
      expect([api.received.length, count(conversation, 'result')]).toEqual([turns, turns]);
    }
    expect(await run({ type: 'resume' })).toEqual({ outcome: 'finished' });
    expect(api.received).toHaveLength(4);
  });

  it('asks before each action but a look, and runs nothing that was declined', async () => {
    const calls = [
      computer('screenshot'),
      bash('touch /tmp/allowed'),
      bash('touch /tmp/declined'),
      bash('touch /tmp/after'),
    ];
    const { api, service, id, session, conversation } = await startSession([{ calls }], { approve: true });
    for (const [index, allowed] of [true, false].entries()) {
      await until(() => count(conversation, 'approval_asked') === index + 1);
      expect(count(conversation, 'action')).toBe(index + 1);
      await service.sessions.command(id, {
        type: 'approve',
        call: conversation.openSteps[0].call.id,
        allowed,
      });
    }
    await session.ending;
    expect((await execIn(session.sandbox.id, ['ls', '/tmp'])).match(/allowed|declined|after$/gm)).toEqual([
      'allowed',
    ]);
    expect(lastBlocks(api)[2]).toMatchObject({
      is_error: true,
      content: [{ text: expect.stringContaining('declined') }],
    });
  });

  it.each([
    [{ maxCost: 0.001 }, '$0.0010'],
    [{ maxMinutes: 0.01 }, '0.01 minutes'],
  ])('stops cleanly at %j, and can go on', async (limits, words) => {
    const { api, session, run } = await startSession(() => ({ calls: [bash('sleep 0.7')] }), limits);
    expect(await session.ending).toEqual({ outcome: 'limit', reason: expect.stringContaining(words) });
    await run({ type: 'resume' });
    expect(api.received.map(({ status }) => status)).toEqual([200, 200]);
  });

  it('renames a session, and deletes it with its container', async () => {
    const { service, id, session } = await startSession([]);
    await session.ending;
    await service.sessions.command(id, { type: 'rename', title: 'Named' });
    expect((await service.listSessions())[0]).toMatchObject({ title: 'Named', task: 'Do it' });
    await expect(deleteSession(await createService(service.home), id)).rejects.toThrow(/Stop it first/);
    await expect(deleteSession(service, 'sample')).rejects.toThrow(/leaves it alone/);
    await deleteSession(service, id);
    expect((await service.listSessions()).map((each) => each.id)).toEqual(['sample']);
    expect(await containersOf(id)).toEqual([]);
  });

  it('takes `send` while it runs, and `resume` once it is closed', async () => {
    const { api, home, id, session } = await startSession([{ hang: true }]);
    await until(() => api.received.length === 1);
    expect(await cli(home.root, ['send', id, 'Psst'])).toMatchObject({ code: 0 });
    expect(await cli(home.root, ['resume', id])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('afterimage send'),
    });
    await session.close();
    expect(await cli(home.root, ['send', id, 'Lost?'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('afterimage resume'),
    });
    expect(await cli(home.root, ['resume', id, 'Again', '--json'])).toMatchObject({
      code: 0,
      json: { session: id, status: 'finished' },
    });
    expect(api.received.at(-1).raw.match(/Psst|Lost|Again/g)).toEqual(['Psst', 'Again']);
  });
});
