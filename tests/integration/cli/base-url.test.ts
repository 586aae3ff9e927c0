import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { cli } from '../../support/cli';
import { startFakeApi } from '../../support/fake-api';
import { useFakeApi } from '../../support/journal';
import { requires } from '../../support/requires';
import { tempFolder } from '../../support/temp';

const describeDocker = await requires('docker');

describeDocker('--base-url', { timeout: 120_000 }, () => {
  it('keeps a session from the usual server when it is left out later', async () => {
    const usual = await useFakeApi({ script: [] });
    const own = await startFakeApi({ plain: true });
    onTestFinished(() => own.close());
    const home = tempFolder();
    const settings = { network: false, model: 'qwen', models: { qwen: { plainTools: true } } };
    writeFileSync(join(home, 'settings.json'), JSON.stringify(settings));
    const flag = ['--base-url', own.url];
    const { session } = (await cli(home, ['run', 'Look', '--json', ...flag])).json;

    for (const command of [
      ['resume', session, 'Go on'],
      ['fork', session, '--turn', '1'],
      ['ask', session, '--turn', '1'],
    ])
      expect(await cli(home, command)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining(`This ran on ${own.url}, but requests now go to ${usual.url}`),
      });
    expect(await cli(home, ['resume', session, 'Go on', ...flag])).toMatchObject({ code: 0 });
    expect([own.received.length, usual.received.length]).toEqual([2, 0]);
  });
});
