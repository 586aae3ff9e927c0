// The files beside this one were written by commit 8a333ba, a release. They are never to be recorded again.
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterEach, expect, it, vi } from 'vitest';
import { PARAMS } from '#shared/contract';
import * as routes from '#shared/routes';
import { createProgram } from '../../../electron/cli/program';
import { Recording } from '../../../electron/service/recording';
import { findHome } from '../../../electron/store/home';
import { sha256 } from '../../../electron/store/images';
import { loadSettings, saveSettings } from '../../../electron/store/settings';
import { tempFolder } from '../../support/temp';
import settings from './settings.json';
import surface from './surface.json';

const HERE = fileURLToPath(new URL('.', import.meta.url));
/** The first seven turns of that release's sample, of which the last elides an image. */
const SESSION = join(HERE, 'session');

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

it('opens a released session whole, and rebuilds each request to its recorded hash', async () => {
  const recording = await Recording.read(SESSION, {});
  const { turns } = recording.conversation;
  expect({ problems: recording.problems, turns: turns.length }).toEqual({ problems: [], turns: 7 });
  for (const turn of turns) {
    const { body } = await recording.rebuild(turn);
    expect(sha256(JSON.stringify(body)), `turn ${turn.number}`).toBe(turn.request.hash);
  }
});

it('plans it with the released JSON fields', async () => {
  vi.stubEnv('AFTERIMAGE_HOME', tempFolder());
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  await createProgram().parseAsync(['plan', SESSION, '--json'], { from: 'user' });
  const plan = JSON.parse(write.mock.lastCall[0]);
  expect(Object.keys(plan)).toEqual(expect.arrayContaining(surface.planFields));
  expect(Object.keys(plan.turns[6])).toEqual(expect.arrayContaining(surface.turnFields));
  expect(plan.turns[6]).toMatchObject({ sent: [2, 3, 4], elided: [1], bytes: 161_250 });
});

it('reads released settings, and keeps each of them when a newer one is saved', async () => {
  const home = findHome(tempFolder());
  copyFileSync(join(HERE, 'settings.json'), home.settings);
  expect(await loadSettings(home)).toMatchObject({ ...settings, provider: 'anthropic' });
  await saveSettings(home, PARAMS.saveSettings.parse({ provider: 'bedrock' }));
  expect(JSON.parse(readFileSync(home.settings, 'utf8'))).toEqual({ ...settings, provider: 'bedrock' });
});

it.each(Object.entries(surface.commands))('keeps `%s` and its flags', (path, flags) => {
  const command = path
    .split(' ')
    .reduce((parent, name) => parent.commands.find((each) => each.name() === name), createProgram());
  expect(command.options.map(({ long }) => long)).toEqual(expect.arrayContaining(flags));
});

it("keeps the window's calls and routes", () => {
  expect(Object.keys(PARAMS)).toEqual(expect.arrayContaining(surface.calls));
  expect({ ...routes }).toMatchObject(surface.routes);
});
