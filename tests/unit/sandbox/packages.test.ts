import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { parsePackages } from '#shared/desktop/packages';
import { dockerfileFor } from '../../../electron/sandbox/image/packages';
import { imageFor } from '../../../electron/service/engine/sandbox-image';
import { findHome } from '../../../electron/store/home';
import { saveSettings } from '../../../electron/store/settings';
import { computer } from '../../support/fake-api';
import { useFakeApi } from '../../support/journal';
import { MemoryBackend } from '../../support/memory-backend';
import { createService } from '../../support/service';
import { tempFolder } from '../../support/temp';

const asker = { onActivity() {} };
const base = { name: 'desktop:1', id: 'sha256:ab' };

it('reads names as people type them', () => {
  expect(parsePackages(' JQ, g++\r\npython3.11 jq ')).toEqual(['g++', 'jq', 'python3.11']);
});

it.each(['jq; id', '-y', 'jq-', 'jq=1.6', './x.deb', 'jq\nRUN id', '$(id)', 'a*', ''])(
  'refuses %j',
  (name) => {
    expect(() => dockerfileFor(base, [name])).toThrow('is not the name of a Debian package');
  },
);

it('lets nothing but names into the Dockerfile', () => {
  const [before, after] = dockerfileFor(base, ['marker']).split('marker');
  const holds = (name) => {
    let dockerfile: string;
    try {
      dockerfile = dockerfileFor(base, [name]);
    } catch (error) {
      expect(error.message).toContain('is not the name');
      return;
    }
    expect(dockerfile.slice(before.length, -after.length)).toMatch(/^[a-z0-9][a-z0-9+.-]+$/);
  };
  fc.assert(fc.property(fc.string({ maxLength: 4 }), holds), { seed: 1, numRuns: 1000 });
  expect(() => dockerfileFor({ ...base, name: 'x\nRUN id' }, ['jq'])).toThrow('not the name of an image');
});

it('builds one image for a set in any order, and another for another set', async () => {
  const backend = new MemoryBackend();
  const ours = await imageFor(backend, {}, asker);
  const build = vi.spyOn(backend, 'buildImage');
  const withPackages = (...packages) => imageFor(backend, { packages }, asker);
  const names = await Promise.all([withPackages('jq', 'bc'), withPackages('bc', 'jq', 'bc')]);
  expect(new Set([...names, await withPackages('bc', 'JQ')]).size).toBe(1);
  expect(build).toHaveBeenCalledTimes(1);
  expect(new Set([ours, names[0], await withPackages('jq')]).size).toBe(3);
});

it('pulls no image to build on, and says what to do where nothing can be built', async () => {
  const backend = new MemoryBackend();
  const recipe = { image: 'absent', packages: ['jq'] };
  await expect(imageFor(backend, recipe, asker)).rejects.toThrow('has no image named absent');
  backend.buildImage = undefined;
  await expect(imageFor(backend, recipe, asker)).rejects.toThrow('sandbox build --package jq');
});

it('joins the settings’ packages and a session’s, and a replay and a fork repeat them', async () => {
  await useFakeApi({ script: [{ calls: [computer('screenshot')] }] });
  const [home, backend] = [findHome(tempFolder()), new MemoryBackend()];
  await saveSettings(home, { packages: ['jq'], network: false });
  const create = vi.spyOn(backend, 'create');
  const { sessions } = await createService(home, backend);
  const session = await sessions.start({ task: 'Do it', settings: {}, from: { packages: ['bc'] } });
  await session.ending;
  await saveSettings(home, { packages: [] });
  const { id } = session.journal.header;
  await (await sessions.replay(id)).ending;
  await (await sessions.fork(id, { turn: 2 })).ending;
  const image = await imageFor(backend, { packages: ['bc', 'jq'] }, asker);
  expect(create.mock.calls.map(([options]) => options.image)).toEqual([image, image, image]);
});
