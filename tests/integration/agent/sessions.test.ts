import { beforeAll, expect, it } from 'vitest';
import { SAMPLES } from '#shared/log/samples';
import { deleteSession } from '../../../electron/service/session/removal';
import { cli } from '../../support/cli';
import { BUILD_TIMEOUT_MS, ensureImage } from '../../support/docker';
import { useFakeApi } from '../../support/journal';
import { requires } from '../../support/requires';
import { containersOf, createService, lastBlocks, startSession, until } from '../../support/service';
import { tempFolder } from '../../support/temp';
import { expectMainJob } from '../engines/main-job';

const describeDocker = await requires('docker');
const stateOf = async (service, id) => (await service.listSessions()).find((each) => each.id === id).state;
const judge = 'The door is open';

describeDocker('a session on Docker', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('types, looks and uses the shell, from the command to the last request', async () => {
    const { engine } = await expectMainJob({});
    expect(engine.details).toMatchObject({ address: process.env.DOCKER_HOST, source: 'DOCKER_HOST' });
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

  it('renames a session, and deletes it with its container', async () => {
    const { service, id, session } = await startSession([]);
    await session.ending;
    await service.sessions.command(id, { type: 'rename', title: 'Named' });
    expect((await service.listSessions())[0]).toMatchObject({ title: 'Named', task: 'Do it' });
    await expect(deleteSession(await createService(service.home), id)).rejects.toThrow(/Stop it first/);
    await expect(deleteSession(service, 'sample')).rejects.toThrow(/leaves it alone/);
    await deleteSession(service, id);
    expect((await service.listSessions()).map((each) => each.id)).toEqual(SAMPLES);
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

describeDocker('the judge, on the command line', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('judges the task itself with --judge-every alone, and can be asked again', async () => {
    const ruling = { text: JSON.stringify({ verdict: 'pass', reason: 'It is open.' }) };
    const api = await useFakeApi({ script: [{ text: 'Done' }, { text: 'Hm' }, ruling] });
    const home = tempFolder();
    const first = await cli(home, ['run', 'Open it', '--network', 'off', '--judge-every', '2', '--json']);
    expect(first.stderr).toContain('--judge-again');
    expect(api.received[1].raw).toMatch(/Open it.*has been done in full/);
    expect(await cli(home, ['resume', first.json.session, '--judge-again', '--json'])).toMatchObject({
      code: 0,
      json: { status: 'finished', turns: 1, verdict: { result: 'pass' } },
    });
  });

  it('fails the command when its answer cannot be read', async () => {
    await useFakeApi({ script: [{ text: 'Done' }, { text: 'pass' }] });
    const result = await cli(tempFolder(), [
      'run',
      'Open it',
      '--network',
      'off',
      '--judge',
      judge,
      '--json',
    ]);
    expect(result).toMatchObject({ code: 1, json: { status: 'finished', verdict: { result: 'error' } } });
  });
});
