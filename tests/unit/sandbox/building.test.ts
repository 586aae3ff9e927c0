import { Readable } from 'node:stream';
import { expect, it, vi } from 'vitest';
import { NO_REQUIREMENTS } from '#shared/desktop/image-check';
import { followBuild } from '../../../electron/sandbox/docker/build';
import { ImageCheckFailed } from '../../../electron/sandbox/errors';
import { prepareImage } from '../../../electron/service/engine/sandbox-image';
import { findHome } from '../../../electron/store/home';
import { MemoryBackend } from '../../support/memory-backend';
import { until } from '../../support/service';
import { tempFolder } from '../../support/temp';

it.each([
  [{ error: 'no space' }, 'no space'],
  [{ errorDetail: { message: 'no space' } }, 'no space'],
  [{ errorDetail: { code: 100 } }, 'code 100'],
])('reads the failure in %j', async (record, words) => {
  const output = Readable.from([`{"stream":"Step 1/2"}\r\n\r\n${JSON.stringify(record)}\r\n`]);
  await expect(followBuild(output, () => {})).rejects.toThrow(new RegExp(`failed to build: .*${words}`));
});

it('gives whole lines without colours, wherever the engine cuts them', async () => {
  const pieces = ['Step 1/2', '\n', '\x1b[91mE\x1b[0m', '\x1b[91m: Unable to locate package x\n\x1b[0m'];
  const records = [...pieces.map((stream) => ({ stream })), { error: 'code 100' }];
  const lines = [];
  const output = Readable.from(records.map((record) => `${JSON.stringify(record)}\n`));
  await expect(followBuild(output, ({ line }) => lines.push(line))).rejects.toThrow('locate package x"');
  expect(lines).toEqual(['Step 1/2', 'E: Unable to locate package x']);
});

/** Three sessions that ask for the image together, while its build waits for the test. */
async function askTogether() {
  const backend = new MemoryBackend();
  const home = findHome(tempFolder());
  const build = backend.buildImage.bind(backend);
  const builds = [];
  vi.spyOn(backend, 'buildImage').mockImplementation(async (context, onProgress, signal) => {
    onProgress({ step: 1, steps: 2, line: 'FROM' });
    await new Promise((finish, fail) => builds.push({ finish, fail, signal, onProgress }));
    return build(context);
  });
  const ask = (options = {}) => {
    const [stop, heard] = [new AbortController(), []];
    const asker = { signal: stop.signal, onActivity: (activity) => heard.push(activity.kind) };
    return { stop, heard, result: prepareImage(home, backend, options, asker).catch((error) => error) };
  };
  const askers = [ask(), ask(), ask()];
  await until(() => builds.length > 0);
  return { backend, builds, askers, ask, results: () => Promise.all(askers.map(({ result }) => result)) };
}

it('builds once for all, and goes on when the first is stopped', async () => {
  const { builds, askers, results } = await askTogether();
  askers[0].stop.abort('stopped');
  await askers[0].result;
  expect(builds[0].signal.aborted).toBe(false);
  builds[0].onProgress({ step: 2, steps: 2, line: 'RUN' });
  builds[0].finish();
  const image = expect.stringContaining('afterimage-sandbox:');
  expect(await results()).toEqual(['stopped', image, image]);
  expect(builds).toHaveLength(1);
  expect(askers.map(({ heard }) => heard)).toEqual([['building'], ['waiting', 'building'], ['waiting']]);
});

it('shares a failure, and builds again for the next to ask', async () => {
  const { builds, ask, results } = await askTogether();
  builds[0].fail(new Error('no space'));
  for (const error of await results()) expect(error.message).toContain('no space');
  expect(builds).toHaveLength(1);
  const { result } = ask();
  await until(() => builds.length === 2);
  builds[1].finish();
  expect(await result).toContain('afterimage-sandbox:');
});

it('stops the build when nobody is left', async () => {
  const { builds, askers, results } = await askTogether();
  for (const { stop } of askers) stop.abort('stopped');
  expect(await results()).toEqual(['stopped', 'stopped', 'stopped']);
  expect(builds[0].signal.aborted).toBe(true);
});

it('checks the image once for all, even when it fails', async () => {
  const { backend, builds, ask } = await askTogether();
  const create = vi.spyOn(backend, 'create');
  vi.spyOn(backend, 'waitForExit').mockResolvedValue(undefined);
  const requires = { ...NO_REQUIREMENTS, programs: ['absent'] };
  const checked = [ask({ requires }), ask({ requires })];
  builds[0].finish();
  for (const { result } of checked) expect(await result).toBeInstanceOf(ImageCheckFailed);
  expect([builds.length, create.mock.calls.length]).toEqual([1, 1]);
});
