// Each folder beside this file was written by the release that it is named after. Never record one again.
import { copyFileSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { PARAMS } from '#shared/app/contract';
import * as routes from '#shared/app/routes';
import { loadCommands, programWith } from '../../../electron/cli/dispatch';
import { StoredSession } from '../../../electron/service/stored/stored-session';
import { sha256 } from '../../../electron/store/content/images';
import { findHome } from '../../../electron/store/home';
import { loadSettings, saveSettings } from '../../../electron/store/settings';
import { listSweeps } from '../../../electron/store/sweeps';
import { tempFolder } from '../../support/temp';

const program = programWith(await loadCommands('--help'));

const pathOf = (...names) => join(fileURLToPath(new URL('.', import.meta.url)), ...names);
const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

async function jsonFrom(...args) {
  vi.stubEnv('AFTERIMAGE_HOME', tempFolder());
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  await program.parseAsync([...args, '--json'], { from: 'user' });
  return JSON.parse(write.mock.calls.map(([piece]) => piece).join(''));
}

async function bodyHashes(folder) {
  const stored = await StoredSession.read(folder, {});
  expect(stored.problems).toEqual([]);
  const { turns } = stored.conversation;
  const rebuilt = [];
  for (const turn of turns) rebuilt.push(sha256(JSON.stringify((await stored.rebuild(turn)).body)));
  return { rebuilt, recorded: turns.map(({ request }) => request.hash) };
}

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

describe.each([
  // The first seven turns of that release's sample.
  { release: '8a333ba', turns: 7, last: { sent: [2, 3, 4], elided: [1], bytes: 161_250 } },
  // A judged run with diffs, batches, a zoom and a failed action.
  { release: '97558b2', turns: 6, last: { sent: [3, 4, 5], elided: [1, 2], bytes: 39306 } },
])('release $release', ({ release, turns, last }) => {
  const surface = readJson(pathOf(release, 'surface.json'));

  it('opens its session whole, and rebuilds each request to its recorded hash', async () => {
    const { rebuilt, recorded } = await bodyHashes(pathOf(release, 'session'));
    expect(rebuilt).toHaveLength(turns);
    expect(rebuilt).toEqual(recorded);
  });

  it('plans it with the released JSON fields', async () => {
    const plan = await jsonFrom('plan', pathOf(release, 'session'));
    expect(Object.keys(plan)).toEqual(expect.arrayContaining(surface.planFields));
    expect(Object.keys(plan.turns.at(-1))).toEqual(expect.arrayContaining(surface.turnFields));
    expect(plan.turns.at(-1)).toMatchObject(last);
  });

  it('reads its settings, and keeps each of them when another is saved', async () => {
    const home = findHome(tempFolder());
    copyFileSync(pathOf(release, 'settings.json'), home.settings);
    const settings = readJson(home.settings);
    expect(await loadSettings(home)).toMatchObject({ provider: 'anthropic', ...settings });
    await saveSettings(home, PARAMS.saveSettings.parse({ provider: 'bedrock' }));
    expect(readJson(home.settings)).toEqual({ ...settings, provider: 'bedrock' });
  });

  it.each(Object.entries(surface.commands))('keeps `%s` and its flags', (path, flags) => {
    const command = path
      .split(' ')
      .reduce((parent, name) => parent.commands.find((each) => each.name() === name), program);
    expect(command.options.map(({ long }) => long)).toEqual(expect.arrayContaining(flags));
  });

  it("keeps the window's calls and routes", () => {
    expect(Object.keys(PARAMS)).toEqual(expect.arrayContaining(surface.calls));
    expect({ ...routes }).toMatchObject(surface.routes);
  });
});

describe('what release 97558b2 added', () => {
  const surface = readJson(pathOf('97558b2', 'surface.json'));
  const recorded = pathOf('97558b2', 'recorded');

  it("rebuilds another agent's recorded requests to the same bytes as then", async () => {
    expect((await bodyHashes(recorded)).rebuilt).toEqual(surface.recordedBodies);
  });

  it('gives their finding with the released fields', async () => {
    const { finding } = await jsonFrom('plan', recorded);
    expect(Object.keys(finding)).toEqual(expect.arrayContaining(surface.findingFields));
    expect(finding.policy).toBe('keeps the last 2 images');
  });

  it('reads its sweep', async () => {
    const home = findHome(tempFolder());
    cpSync(pathOf('97558b2', 'sweeps'), home.sweeps, { recursive: true });
    const { sweeps, problems } = await listSweeps(home);
    expect(problems).toEqual([]);
    expect(sweeps).toMatchObject([readJson(join(home.sweeps, sweeps[0].id, 'sweep.json'))]);
  });
});
