import { beforeAll, expect, it } from 'vitest';
import { findHome } from '../../../electron/store/home';
import { cli } from '../../support/cli';
import { BUILD_TIMEOUT_MS, ensureImage } from '../../support/docker';
import { bash } from '../../support/fake-api';
import { useFakeApi } from '../../support/journal';
import { requires } from '../../support/requires';
import { createService, lastBlocks, startInMemory } from '../../support/service';
import { tempFolder } from '../../support/temp';

const describeDocker = await requires('docker');

it('refuses a bad turn, another size, and the network without leave, before it writes anything', async () => {
  const { home, id, session, service } = await startInMemory([{ calls: [bash('true')] }], { network: true });
  await session.ending;
  const refusals = {
    'Choose one from 1 to 2': ['--turn', '9'],
    'Leave out --size': ['--turn', '2', '--size', '800x600'],
    'done again out there': ['--turn', '2'],
    'Pinning image 4 keeps nothing yet': ['--turn', '2', '--pin', '4'],
  };
  for (const [words, flags] of Object.entries(refusals))
    expect(await cli(home.root, ['fork', id, ...flags])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(words),
    });
  expect((await service.listSessions()).filter(({ fork }) => fork?.session === id)).toEqual([]);
});

describeDocker('afterimage fork', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('repeats set-up commands, stops at a departure if told to, and is rebuilt by resume', async () => {
    const home = findHome(tempFolder());
    const api = await useFakeApi({
      script: [{ calls: [bash('cat /tmp/unlogged')] }, { text: 'Done' }, { calls: [bash('cat /tmp/seed')] }],
    });
    const { sessions } = await createService(home);

    const from = { setup: ['echo planted > /tmp/seed'] };
    const original = await sessions.start({ task: 'Read it', settings: { network: false }, from });
    original.handle({ type: 'pause' });
    await expect.poll(() => original.sandbox, { timeout: 60_000 }).toBeDefined();
    // No log has this file, so the model's command fails in the fork alone.
    await original.sandbox.helper.call('write', { path: '/tmp/unlogged', text: 'x' });
    original.handle({ type: 'resume' });
    await original.ending;
    await original.close();
    const { id } = original.journal.header;

    const stopped = await cli(home.root, [
      'fork',
      id,
      '--turn',
      '2',
      '--keep',
      '1',
      '--stop-on-departure',
      '--json',
    ]);
    expect(stopped).toMatchObject({ code: 1, json: { status: 'stopped', turns: 1 } });
    expect(stopped.stderr).toContain('failed here, but worked in the recording');
    expect(api.received).toHaveLength(2);

    const resumed = await cli(home.root, ['resume', stopped.json.session, '--json']);
    expect(resumed).toMatchObject({ code: 0, json: { status: 'finished', turns: 3 } });
    expect(resumed.stderr).toMatch(/rebuilt from the start.*The model is told/s);
    expect(lastBlocks(api)[0].content).toEqual([{ type: 'text', text: 'planted' }]);
    expect((await cli(home.root, ['list'])).stdout).toMatch(
      new RegExp(`${id} .*\n.*Fork of ${id} at turn 2`),
    );
  }, 180_000);
});
