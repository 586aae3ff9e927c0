import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { cli } from '../../support/cli';
import { BUILD_TIMEOUT_MS, ensureImage } from '../../support/docker';
import { computer, imagesIn } from '../../support/fake-api';
import { useFakeApi } from '../../support/journal';
import { requires } from '../../support/requires';
import { startSession } from '../../support/service';
import { tempFolder } from '../../support/temp';

const describeDocker = await requires('docker');
const look = { calls: [computer('screenshot')] };
const ruling = (verdict) => ({ text: JSON.stringify({ verdict, reason: 'I saw it.' }) });
const judge = 'The door is open';

describeDocker('the judge', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('gets the condition, a summary and the last screenshot, even at N = 0', async () => {
    const { api, session, conversation } = await startSession([look, { text: 'Opened it' }, ruling('pass')], {
      judge,
      keep: 0,
    });
    expect(await session.ending).toEqual({
      outcome: 'finished',
      verdict: { result: 'pass', reason: 'I saw it.' },
    });
    const { body, raw } = api.received[2];
    expect(body.tools).toBeUndefined();
    expect(imagesIn(body)).toEqual([conversation.history.image(1).image.ref.id]);
    expect(raw).toMatch(/Opened it.*The door is open/);
  });

  it('finishes a run early on a pass', async () => {
    const { api, session } = await startSession([look, look, ruling('fail'), look, look, ruling('pass')], {
      judge,
      judgeEvery: 2,
    });
    expect(await session.ending).toMatchObject({ outcome: 'finished', verdict: { result: 'pass' } });
    expect(api.received).toHaveLength(6);
  });

  it('warns and goes by the text when the screenshot is gone', async () => {
    const loseImages = () => {
      rmSync(join(started.session.journal.folder, 'images'), { recursive: true });
      return { text: 'Done' };
    };
    const started = await startSession([look, loseImages, ruling('fail')], { judge });
    expect(await started.session.ending).toMatchObject({ verdict: { result: 'fail' } });
    expect(imagesIn(started.api.received[2].body)).toEqual([]);
    expect(started.conversation.turns[1].remarks[0]).toMatchObject({
      level: 'warning',
      text: expect.stringContaining('missing'),
    });
  });

  it('says that --judge-every does nothing without a condition', async () => {
    await useFakeApi({});
    const result = await cli(tempFolder(), ['run', 'Open it', '--network', 'off', '--judge-every', '2']);
    expect(result).toMatchObject({ code: 0, stderr: expect.stringContaining('--judge-every does nothing') });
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
