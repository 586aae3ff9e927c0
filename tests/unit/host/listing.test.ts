import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { FORMAT_VERSION } from '#shared/log/events';
import { SAMPLES } from '#shared/log/samples';
import { appPaths } from '../../../electron/paths';
import { Library } from '../../../electron/service/stored/library';
import { findHome } from '../../../electron/store/home';
import { Journal } from '../../../electron/store/journal';
import { LogReader, logPath } from '../../../electron/store/log-reader';
import { tempFolder } from '../../support/temp';

const sandbox = { size: { width: 1280, height: 800 }, network: false };
const line = (event) => `${JSON.stringify({ at: 1, ...event })}\n`;

/** So many that a listing does not check them all, in a folder that has long been still. */
function quietHome(count = 200) {
  const home = findHome(tempFolder());
  for (let index = 0; index < count; index++) {
    const id = `s${index}`;
    mkdirSync(join(home.sessions, id), { recursive: true });
    const header = { type: 'session', format: FORMAT_VERSION, id, task: `Task ${index}`, sandbox };
    writeFileSync(logPath(join(home.sessions, id)), line(header));
  }
  utimesSync(home.sessions, 1, 1);
  return home;
}

const find = async (library, id, models = {}) =>
  (await library.list(models)).sessions.find((each) => each.id === id);

afterEach(() => vi.restoreAllMocks());

it('gives the same shelf while nothing changes, and reads no closed log twice, even in another process', async () => {
  const home = quietHome();
  const library = new Library(home);
  const shelf = await library.list({});
  const read = vi.spyOn(LogReader.prototype, 'read');
  expect(await library.list({})).toBe(shelf);
  expect(read).not.toHaveBeenCalled();
  expect(await new Library(home).list({})).toEqual(shelf);
  expect(read.mock.contexts.map(({ header }) => header.id).sort()).toEqual(SAMPLES.toSorted());
});

it('shows at once each closed session that another writer continues, renames and lets go', async () => {
  const home = quietHome();
  const library = new Library(home);
  for (const id of ['s7', 's8', 's9']) {
    utimesSync(home.sessions, 1, 1);
    await library.list({});
    const journal = await Journal.open(join(home.sessions, id));
    await library.list({});
    journal.append({ type: 'run_started' });
    expect(await find(library, id)).toMatchObject({ state: 'running' });
    utimesSync(home.sessions, 1, 1);
    await library.list({});
    journal.append({ type: 'renamed', title: 'New' });
    expect(await find(library, id)).toMatchObject({ state: 'running', title: 'New' });
    await journal.close();
    expect(await find(library, id)).toMatchObject({ state: 'closed', outcome: 'interrupted' });
  }
});

it('shows a new session and a deleted one at once, and keeps no words of the deleted', async () => {
  const home = quietHome();
  const library = new Library(home);
  await library.list({});
  const journal = await Journal.create(home.sessions, { task: 'Fresh', sandbox }, []);
  expect(await find(library, journal.header.id)).toMatchObject({ task: 'Fresh' });
  await journal.close();
  expect(readFileSync(home.overviews, 'utf8')).toContain('Task 199');
  rmSync(join(home.sessions, 's199'), { recursive: true });
  expect(await find(library, 's199')).toBeUndefined();
  expect(readFileSync(home.overviews, 'utf8')).not.toContain('Task 199');
});

it('finds a log that was edited by hand: at once in a new process, and within a few listings in an old one', async () => {
  const home = quietHome();
  const library = new Library(home);
  await library.list({});
  appendFileSync(logPath(join(home.sessions, 's5')), line({ type: 'renamed', title: 'Edited' }));
  expect(await find(new Library(home), 's5')).toMatchObject({ title: 'Edited' });
  for (let round = 0; round < 4; round++) await library.list({});
  expect(await find(library, 's5')).toMatchObject({ title: 'Edited' });
});

it('names an unreadable log for as long as it is one', async () => {
  const home = quietHome(1);
  const log = logPath(join(home.sessions, 's0'));
  const sound = readFileSync(log);
  const samples = SAMPLES.map((id) => ({ id }));
  const library = new Library(home);
  await library.list({});
  writeFileSync(log, 'nonsense\n');
  const shelf = await library.list({});
  expect(shelf).toMatchObject({ sessions: samples, problems: [expect.stringContaining(log)] });
  expect(await library.list({})).toBe(shelf);
  writeFileSync(log, sound);
  expect(await library.list({})).toMatchObject({ sessions: [{ id: 's0' }, ...samples], problems: [] });
});

it('takes nothing from a cache that is damaged or was made at other prices', async () => {
  const home = findHome(tempFolder());
  cpSync(logPath(join(appPaths.resources, 'sample')), logPath(join(home.sessions, 'copy')));
  const listed = await find(new Library(home), 'copy');
  writeFileSync(home.overviews, readFileSync(home.overviews, 'utf8').replace('"turns":', '"turns":9'));
  expect(await find(new Library(home), 'copy')).toEqual(listed);
  const free = { [listed.model]: { price: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 } } };
  expect(listed.cost).toBeGreaterThan(0);
  expect(await find(new Library(home), 'copy', free)).toMatchObject({ cost: 0 });
});

it('lists where the cache cannot be written, and makes no home just to list the samples', async () => {
  const home = quietHome(1);
  mkdirSync(home.overviews);
  expect((await new Library(home).list({})).sessions).toHaveLength(1 + SAMPLES.length);
  const absent = findHome(join(tempFolder(), 'absent'));
  expect((await new Library(absent).list({})).sessions).toHaveLength(SAMPLES.length);
  expect(existsSync(absent.root)).toBe(false);
});

it('keeps nothing of a session that was deleted while open, when its id comes back', async () => {
  const home = quietHome(1);
  const folder = join(home.sessions, 's0');
  const log = readFileSync(logPath(folder), 'utf8');
  const library = new Library(home);
  const journal = await Journal.open(folder);
  journal.append({ type: 'renamed', title: 'Old' });
  expect(await find(library, 's0')).toMatchObject({ title: 'Old' });
  await journal.close();
  rmSync(folder, { recursive: true });
  mkdirSync(folder);
  writeFileSync(logPath(folder), log.replace('Task 0', 'Another') + line({ type: 'run_started' }).repeat(9));
  expect(await find(library, 's0')).toMatchObject({ task: 'Another', title: 'Another' });
});

it('finds a stored session with the id of a named folder that has gone', async () => {
  const [home, other] = [quietHome(1), quietHome(1)];
  const library = new Library(home);
  await library.resolve(join(other.sessions, 's0'));
  rmSync(other.sessions, { recursive: true });
  expect(library.folderOf('s0')).toBe(join(home.sessions, 's0'));
});
