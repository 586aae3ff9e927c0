import { beforeAll, expect, it } from 'vitest';
import { BUILD_TIMEOUT_MS, ensureImage } from '../../support/docker';
import { bash, computer, imagesIn } from '../../support/fake-api';
import { requires } from '../../support/requires';
import { containersOf, createService, lastBlocks, startSession, until } from '../../support/service';

const describeDocker = await requires('docker');
const look = { calls: [computer('screenshot')] };
const stateOf = async (service, id) => (await service.listSessions()).find((each) => each.id === id).state;

describeDocker("a session's life", () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('keeps its desktop for a follow-up', async () => {
    const script = [
      { calls: [bash('echo kept > /tmp/a')] },
      { text: 'Done' },
      { calls: [bash('cat /tmp/a')] },
    ];
    const { api, service, session, id, run } = await startSession(script);
    await session.ending;
    expect(await stateOf(service, id)).toBe('idle');
    await run({ type: 'send', text: 'Show me' });
    expect(lastBlocks(api)[0].content[0].text).toContain('kept');
  });

  it('removes its container when it closes, and tells the model of a new one', async () => {
    const { api, service, session, id, run } = await startSession([]);
    await session.ending;
    await service.sessions.command(id, { type: 'close' });
    expect(await containersOf(id)).toEqual([]);
    expect(await stateOf(service, id)).toBe('closed');
    expect(await run({ type: 'send', text: 'Again' })).toEqual({ outcome: 'finished' });
    expect(JSON.stringify(lastBlocks(api))).toContain('this is a new one');
  });

  it('removes its container when the app quits mid-run', async () => {
    const { api, service, id } = await startSession([{ hang: true }]);
    await until(() => api.received.length === 1);
    expect(await containersOf(id)).toHaveLength(1);
    await service.dispose();
    expect(await containersOf(id)).toEqual([]);
  });

  it('takes a new N, a message and Stop from another instance', async () => {
    const steer = async () => {
      const { sessions } = await createService(started.home);
      await sessions.command(started.id, { type: 'budget', budget: { keep: 1 } });
      await sessions.command(started.id, { type: 'send', text: 'From afar' });
      return look;
    };
    const started = await startSession([look, look, steer, { hang: true }]);
    const { api, home, id, session } = started;
    await until(() => api.received.length === 4);
    expect(api.received.map(({ body }) => imagesIn(body).length)).toEqual([0, 1, 2, 1]);
    expect(lastBlocks(api).at(-1).text).toBe('From afar');
    await (await createService(home)).sessions.command(id, { type: 'stop' });
    expect(await session.ending).toEqual({ outcome: 'stopped' });
  });
});
