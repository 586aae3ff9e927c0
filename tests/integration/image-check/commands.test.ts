import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { appPaths } from '../../../electron/paths';
import { cli } from '../../support/cli';
import { BUILD_TIMEOUT_MS, ensureImage } from '../../support/docker';
import { bash, computer, imagesIn } from '../../support/fake-api';
import { useFakeApi } from '../../support/journal';
import { requires } from '../../support/requires';
import { tempFolder } from '../../support/temp';
import { buildFolder, imageWith } from './images';

const describeDocker = await requires('docker');
const RUN = ['run', 'Look', '--network', 'off', '--json'];
const CHECKING = 'Checking the image.';

function homeWith(settings) {
  const home = tempFolder();
  writeFileSync(join(home, 'settings.json'), JSON.stringify(settings));
  return home;
}

describeDocker('custom images on the command line', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it(
    'builds the documented example and runs a session in it',
    async () => {
      const home = tempFolder();
      expect((await cli(home, ['sandbox', 'build'])).code).toBe(0);
      const image = await buildFolder(join(appPaths.root, 'docs/example-image'));
      const api = await useFakeApi({
        script: [{ calls: [bash('jq -n "6 * 707"'), computer('screenshot')] }],
      });
      const needs = '--require-program jq --require-module yaml --require-file ~/Documents/example.yaml';
      const { json, stderr } = await cli(home, [...RUN, '--image', image, ...needs.split(' ')]);
      expect(json.status).toBe('finished');
      expect(stderr).toContain(CHECKING);
      expect(api.received[1].body.messages.at(-1).content[0].content[0].text).toContain('4242');
      expect(imagesIn(api.received[1].body)).toHaveLength(1);
    },
    BUILD_TIMEOUT_MS,
  );

  it('remembers a pass until the requirements or the image change', async () => {
    const api = await useFakeApi({ script: () => ({ text: 'Done' }) });
    const image = await imageWith([]);
    const home = homeWith({ image });
    expect((await cli(home, RUN)).stderr).toContain(CHECKING);
    const again = await cli(home, RUN);
    expect(again.json.status).toBe('finished');
    expect(again.stderr).not.toContain(CHECKING);
    expect((await cli(home, [...RUN, '--require-program', 'absent'])).code).toBe(1);

    await imageWith(['RUN rm /usr/bin/socat'], image);
    const { code, json, stderr } = await cli(home, RUN);
    expect({ code, json }).toMatchObject({ code: 1, json: { status: 'failed', turns: 0 } });
    expect(stderr).toContain('FAIL  The program socat is missing');
    expect(readFileSync(join(home, 'sessions', json.session, 'events.jsonl'), 'utf8')).toContain(
      'image_checked',
    );
    expect(api.received).toHaveLength(2);
  });

  it('prints the checklist, adding flags to the saved requirements', async () => {
    const home = homeWith({ requires: { programs: ['xterm'] } });
    const passing = await cli(home, ['sandbox', 'check', '--json']);
    expect(passing).toMatchObject({ code: 0, json: { image: await ensureImage(), passed: true } });

    const flags = ['--require-program', 'absent', '--require-program', 'nano'];
    const { code, stdout } = await cli(home, ['sandbox', 'check', passing.json.image, ...flags]);
    expect(code).toBe(1);
    expect(stdout).toMatch(
      /ok +The program xterm.*\nFAIL +The program absent.*\nok +The program nano.*\n.*failed 1 of/,
    );
    expect((await cli(home, ['sandbox', 'check', '--require-file', ''])).code).toBe(2);
  });
});
