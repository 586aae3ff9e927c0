import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { SAMPLES } from '#shared/log/samples';
import { cli } from '../../support/cli';
import { computer, imagesIn } from '../../support/fake-api';
import { converse } from '../../support/journal';
import { tempFolder } from '../../support/temp';

/** Four turns. N is 2, then 1 for the last. */
async function recorded() {
  const talk = await converse(
    { script: () => ({ thinking: 'Où ça ?', calls: [computer('screenshot')] }) },
    { keep: 2 },
  );
  const ids = await talk.exchange(3);
  talk.journal.append({ type: 'budget', budget: { keep: 1 } });
  await talk.ask();
  await talk.journal.close();
  return { ...talk, ids, id: talk.journal.header.id, run: (...args) => cli(talk.home.root, args) };
}

describe('plan', () => {
  it('shows what was sent, or what another N would send, with the images gone', async () => {
    const { api, id, journal, run } = await recorded();
    rmSync(join(journal.folder, 'images'), { recursive: true });
    const { json } = await run('plan', id, '--json');
    expect(json.images).toBe(3);
    expect(json.turns.map(({ sent }) => sent)).toEqual([[], [1], [1, 2], [3]]);
    expect(json.turns.map(({ bytes }) => bytes)).toEqual(
      api.received.map(({ raw }) => Buffer.byteLength(raw)),
    );
    expect(json.turns[3]).toMatchObject({ turn: 4, elided: [1, 2], imageTokens: 96 });
    expect((await run('plan', journal.folder, '--keep', 'ALL', '--json')).json.turns[3].sent).toEqual([
      1, 2, 3,
    ]);
    expect((await run('plan', id, '--keep', '0')).stdout).toMatch(
      /^What if N were 0[\s\S]*1–3.*No screenshot/,
    );
  });
});

describe('plan and request with options', () => {
  it.each([['--batch', '2', '--keep', '2'], ['--diff', '--keep', '2'], ['--server-clearing']])(
    'agree on %s',
    async (...flags) => {
      const { id, run } = await recorded();
      const { turns } = (await run('plan', id, '--json', ...flags)).json;
      const { stdout, json } = await run('request', id, ...flags);
      expect(Buffer.byteLength(stdout)).toBe(turns[3].bytes);
      expect(turns[3].sent).toEqual(
        { '--batch': [3], '--diff': [4, 5], '--server-clearing': [1, 2, 3] }[flags[0]],
      );
      expect(imagesIn(json)).toHaveLength(turns[3].sent.length);
    },
  );
});

describe('request', () => {
  it('prints the body that was sent', async () => {
    const { api, id, run } = await recorded();
    for (const [index, { raw }] of api.received.entries()) {
      expect((await run('request', id, '--turn', String(index + 1))).stdout).toBe(raw);
    }
    expect((await run('request', id)).stdout).toBe(api.received[3].raw);
  });

  it('warns of a missing image and sends an older one', async () => {
    const { id, ids, journal, run } = await recorded();
    rmSync(journal.images.pathOf({ id: ids[2], mediaType: 'image/png' }));
    const { code, json, stderr } = await run('request', id, '--keep', '2');
    expect(code).toBe(0);
    expect(imagesIn(json)).toEqual(ids.slice(0, 2));
    expect(stderr.match(/warning/g)).toHaveLength(1);
  });
});

describe('list', () => {
  it("shows the stored sessions and the samples, with a task's escape codes made harmless", async () => {
    const { id, journal, run } = await recorded();
    const header = { ...journal.header, task: '\x1b[2Jhello' };
    writeFileSync(join(journal.folder, 'events.jsonl'), `${JSON.stringify(header)}\n`);
    expect((await run('list', '--json')).json.map(({ session }) => session)).toEqual([id, ...SAMPLES]);
    expect((await run('list')).stdout).toContain('\ufffd[2Jhello');
  });

  it('says which of the scripted samples failed and which passed', async () => {
    expect((await cli(tempFolder(), ['list'])).stdout).toMatch(
      /^sample-forgets +scripted, failed its check .*\nsample-remembers +scripted, passed its check .*\nsample +scripted /m,
    );
  });
});

describe('wrong usage', () => {
  it.each([
    [['run', 'x', '--keep', '-1'], {}, /--keep is "-1"/],
    [['plan', 'sample', '--keep', 'many'], {}, /--keep is "many"/],
    [['run', 'x'], { AFTERIMAGE_KEEP_IMAGES: '-3' }, /AFTERIMAGE_KEEP_IMAGES is "-3"/],
    [['serve'], { AFTERIMAGE_KEEP_IMAGES: 'lots' }, /AFTERIMAGE_KEEP_IMAGES is "lots"/],
    [['plan', 'sample', '--keep', '2', '--batch', '3'], {}, /at most N/],
    [['run', 'x', '--batch', '4'], {}, /at most N/],
    [['run', ' '], {}, /empty/],
    [['run', 'x', '--size', '10x10'], {}, /1280x800/],
    [['plan', 'nothing-here'], {}, /afterimage list/],
    [['request', 'sample', '--turn', '9999'], {}, /from 1 to \d+/],
    [['dance'], {}, /unknown command/],
  ])('%j %j exits with 2 and says what to do', async (args, env, message) => {
    expect(await cli(tempFolder(), args, env)).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  });
});

it('says what is missing for a run, and leaves no session', async () => {
  const home = tempFolder();
  expect(await cli(home, ['run', 'x'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/ANTHROPIC_API_KEY/),
  });
  const noEngine = { ANTHROPIC_API_KEY: 'key', DOCKER_HOST: `unix://${home}/none.sock` };
  expect(await cli(home, ['run', 'x'], noEngine)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Docker/),
  });
  expect((await cli(home, ['list', '--json'])).json).toHaveLength(SAMPLES.length);
});
