import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { ZipFile } from 'yazl';
import { InputError } from '#shared/errors';
import { exportSession } from '../../../electron/export/export';
import { importLog } from '../../../electron/import/import';
import { appPaths } from '../../../electron/paths';
import { StoredSession } from '../../../electron/service/stored/stored-session';
import { sha256 } from '../../../electron/store/content/images';
import { namesIn } from '../../../electron/store/files';
import { findHome } from '../../../electron/store/home';
import { LogReader } from '../../../electron/store/log-reader';
import { CANARY, writeFamily, writeWordy } from '../../support/sessions/exported';
import { tempFolder } from '../../support/temp';

const newHome = () => findHome(tempFolder());
const eventsOf = async (folder) => (await new LogReader(folder).read()).events;

async function zipped(folder, leaveOut = []) {
  const path = join(tempFolder(), 'no-extension');
  return { path, ...(await exportSession(folder, path, { home: newHome(), kind: 'zip', leaveOut })) };
}

function zipBytes(files) {
  const zip = new ZipFile();
  for (const [name, data] of Object.entries(files)) zip.addBuffer(Buffer.from(data), name);
  zip.end();
  return buffer(zip.outputStream);
}

async function importBytes(bytes, home = newHome()) {
  const path = join(tempFolder(), 'x.zip');
  await writeFile(path, bytes);
  return importLog(path, { home });
}

async function refusalOf(bytes) {
  const home = newHome();
  const error = await importBytes(bytes, home).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(await readdir(home.root, { recursive: true })).toEqual(['staging']);
  return error.message;
}

const wordyLog = async () => readFile(join(await writeWordy(tempFolder(), 'wordy'), 'events.jsonl'), 'utf8');

it('brings the sample back whole, under another id', async () => {
  const sample = join(appPaths.resources, 'sample');
  const home = newHome();
  const { sessions, problems } = await importLog((await zipped(sample)).path, { home });
  expect(problems).toEqual([]);
  expect(sessions).toEqual([expect.stringMatching(/^sample-[0-9a-f]{4}$/)]);

  const copy = join(home.sessions, sessions[0]);
  const [header, ...rest] = await eventsOf(sample);
  expect(await eventsOf(copy)).toEqual([{ ...header, id: sessions[0] }, ...rest]);
  expect(await namesIn(join(copy, 'images'))).toEqual(await namesIn(join(sample, 'images')));
  const stored = await StoredSession.read(copy, {});
  for (const turn of stored.conversation.turns)
    expect(sha256(JSON.stringify((await stored.rebuild(turn)).body))).toBe(turn.request.hash);
});

it('keeps ids that are free, and relinks a family whose ids are taken', async () => {
  const { path } = await zipped(await writeFamily(tempFolder()));
  const home = newHome();
  expect((await importLog(path, { home })).sessions).toEqual(['parent', 'child', 'grandchild']);
  const before = await eventsOf(join(home.sessions, 'parent'));
  await rm(join(home.sessions, 'grandchild'), { recursive: true });

  const { sessions } = await importLog(path, { home });
  const [parent, child] = sessions;
  const links = [];
  for (const id of sessions) {
    const events = await eventsOf(join(home.sessions, id));
    links.push([events[0].id, events[0].parent?.session, events.find(({ agent }) => agent)?.agent]);
  }
  expect(links).toEqual([
    [parent, undefined, child],
    [child, parent, 'grandchild'],
    ['grandchild', child, undefined],
  ]);
  expect(await namesIn(home.sessions)).toHaveLength(5);
  expect(await eventsOf(join(home.sessions, 'parent'))).toEqual(before);
});

it('does not take along a session that a log only claims as its child', async () => {
  const root = tempFolder();
  await writeWordy(root, 'private');
  const report = await zipped(
    await writeWordy(root, 'claims', { more: [{ type: 'agent_spawned', agent: 'private' }] }),
  );
  expect(report).toMatchObject({
    sessions: ['claims'],
    problems: [expect.stringContaining('private is not in')],
  });
});

it('says what was left out, and remembers it in a second export', async () => {
  const home = newHome();
  const { path } = await zipped(await writeWordy(tempFolder(), 'wordy'), ['text']);
  expect((await importLog(path, { home })).problems).toEqual([expect.stringContaining('without text')]);
  const folder = join(home.sessions, 'wordy');
  expect(await readFile(join(folder, 'events.jsonl'), 'utf8')).not.toContain(CANARY);

  const other = newHome();
  await importLog((await zipped(folder, ['screenshots'])).path, { home: other });
  expect(await namesIn(join(other.sessions, 'wordy'))).toEqual(['events.jsonl']);
  expect((await eventsOf(join(other.sessions, 'wordy')))[0].leftOut).toEqual(['screenshots', 'text']);
});

it('goes on past a damaged picture, and says so', async () => {
  const folder = await writeWordy(tempFolder(), 'wordy');
  await writeFile(join(folder, 'images', (await namesIn(join(folder, 'images')))[0]), 'torn');
  expect(await zipped(folder)).toMatchObject({ images: 3, problems: [expect.stringContaining('damaged')] });
});

it('leaves the file that was there when an export is stopped', async () => {
  const folder = await writeWordy(tempFolder(), 'wordy');
  const out = tempFolder();
  await writeFile(join(out, 'x.zip'), 'earlier');
  const stopper = new AbortController();
  const options = { home: newHome(), kind: 'zip', leaveOut: [], signal: stopper.signal };
  await expect(
    exportSession(folder, join(out, 'x.zip'), { ...options, onProgress: () => stopper.abort() }),
  ).rejects.toThrow();
  expect(await namesIn(out)).toEqual(['x.zip']);
  expect(await readFile(join(out, 'x.zip'), 'utf8')).toBe('earlier');
});

it('reads an export that was unpacked and zipped again, and takes only the log and images', async () => {
  const home = newHome();
  const files = {
    'My run/wordy/events.jsonl': await wordyLog(),
    'My run/wordy/inbox/1.json': '{}',
    '__MACOSX/._x': '',
  };
  expect((await importBytes(await zipBytes(files), home)).sessions).toEqual(['wordy']);
  expect(await namesIn(join(home.sessions, 'wordy'))).toEqual(['events.jsonl']);
});

it('refuses a newer format, a name that leads out, a bomb, and a zip of something else', async () => {
  const log = await wordyLog();
  const newer = await zipBytes({
    'a/events.jsonl': log,
    'b/events.jsonl': log.replace('"format":1', '"format":2'),
  });
  expect(await refusalOf(newer)).toMatch(/^The log in x.zip is in format 2.*Update Afterimage/);

  const escaping = (await zipBytes({ 'up/up/events.jsonl': log }))
    .toString('latin1')
    .replaceAll('up/up/', '../../');
  expect(await refusalOf(Buffer.from(escaping, 'latin1'))).toContain('invalid relative path');

  const declaring = async (size) => {
    const bytes = await zipBytes({ 'events.jsonl': log });
    bytes.writeUInt32LE(size, bytes.lastIndexOf('PK\x01\x02', undefined, 'latin1') + 24);
    return bytes;
  };
  expect(await refusalOf(await declaring(1e9))).toContain('over the limit of 256 MB');
  expect(await refusalOf(await declaring(10))).toContain('too many bytes');
  expect(await refusalOf(await zipBytes({ 'events.jsonl': '{"type":"step"}' }))).toContain('Unpack it');
});

it('imports all of a zip or none of it, wherever it is damaged', async () => {
  const { path } = await zipped(await writeWordy(tempFolder(), 'wordy', { turns: 1 }));
  const bytes = await readFile(path);
  const inData = fc
    .integer({ min: 100, max: 500 })
    .chain((at) => fc.constantFrom(at, (bytes.length >> 2) + at));
  await fc.assert(
    fc.asyncProperty(inData, fc.boolean(), async (at, isCut) => {
      const damaged = isCut ? bytes.subarray(0, at) : Buffer.from(bytes).fill(bytes[at] ^ 0x10, at, at + 1);
      expect(await refusalOf(damaged)).toContain('Nothing was imported');
    }),
    { seed: 7, numRuns: 30 },
  );
});
