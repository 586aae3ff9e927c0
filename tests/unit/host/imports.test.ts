import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it, onTestFinished, vi } from 'vitest';
import { UploadPath } from '#shared/app/contract';
import { exportSession } from '../../../electron/export/export';
import { importTogether } from '../../../electron/import/import';
import { stageUpload } from '../../../electron/service/imports/import-upload';
import { appendPiece } from '../../../electron/service/imports/imports';
import { Service } from '../../../electron/service/service';
import { findHome } from '../../../electron/store/home';
import { writeSession } from '../../support/sessions/session-folder';
import { tempFolder } from '../../support/temp';

const history = (task) => JSON.stringify([{ role: 'user', content: task }]);

async function connect() {
  const home = findHome(tempFolder());
  vi.stubEnv('DOCKER_HOST', `unix://${join(home.root, 'no-docker.sock')}`);
  const service = await Service.create({ home });
  onTestFinished(() => service.dispose());
  const { handlers, dispose } = service.connect(() => {});
  async function upload(files) {
    const { ticket } = await handlers.startImport({});
    for (const [path, text] of files) await handlers.appendImport({ ticket, path, base64: btoa(text) });
    return { ticket };
  }
  const staging = join(home.root, 'staging');
  return { service, handlers, dispose, upload, staging };
}

it('takes only paths that stay inside the upload', () => {
  const name = fc.constantFrom('..', '.', '', ' ', 'a', 'b.json', '..\\a', '.hidden');
  fc.assert(
    fc.property(fc.array(name, { minLength: 1 }), (names) => {
      const isPlain = names.every((each) => ['a', 'b.json', '.hidden'].includes(each));
      expect(UploadPath.safeParse(names.join('/')).success).toBe(isPlain);
    }),
    { seed: 1 },
  );
});

it('joins the pieces of a file, and imports several logs one by one', async () => {
  const { handlers, upload, staging } = await connect();
  const first = history('First');
  const pieces = [
    ['a.json', first.slice(0, 9)],
    ['a.json', first.slice(9)],
    ['b.json', history('Second')],
    ['c.txt', 'milk'],
  ];
  const { sessions, problems } = await handlers.finishImport(await upload(pieces));
  const listed = (await handlers.open({})).sessions;
  expect(sessions.map((session) => listed.find(({ id }) => id === session).task)).toEqual([
    'First',
    'Second',
  ]);
  expect(problems).toEqual([expect.stringContaining('c.txt')]);
  expect(readdirSync(staging)).toEqual([]);
});

async function exportedZip() {
  const home = findHome(tempFolder());
  await writeSession(home.root, 'zipped');
  const path = join(home.root, 'export.zip');
  await exportSession(join(home.sessions, 'zipped'), path, { home, kind: 'zip', leaveOut: [] });
  return readFileSync(path, 'latin1');
}

const OSWORLD_STEP = { step_num: 1, action: 'pyautogui.click(1, 2)', screenshot_file: 'shots/1.png' };

it.each([
  ['a log', ['log.json', history('Mine')]],
  ["a run's file", ['traj.jsonl', JSON.stringify(OSWORLD_STEP)]],
])('imports a zip and names a broken log that are picked with %s', async (_name, log) => {
  const { handlers, upload } = await connect();
  const zip = await exportedZip();
  const others = [
    ['a.zip', zip],
    ['b.zip', zip],
    ['broken.json', '{"messages": ['],
    ['cut.zip', zip.slice(0, 99)],
    ['shots/1.png', ''],
  ];
  const { sessions, problems } = await handlers.finishImport(await upload([log, ...others]));
  expect(sessions).toEqual([expect.any(String), 'zipped', expect.stringMatching(/^zipped-/)]);
  expect(problems).toEqual([
    expect.stringMatching(/^broken\.json is not a log/),
    expect.stringMatching(/^cut\.zip is a zip that cannot be read/),
  ]);
});

it('adds none of several logs when it is stopped after the first', async () => {
  const [folder, home] = [tempFolder(), findHome(tempFolder())];
  for (const name of ['a.json', 'b.json']) await appendPiece(folder, name, Buffer.from(history(name)));
  const stopper = new AbortController();
  const importing = importTogether({ home, signal: stopper.signal }, (stage) =>
    stageUpload(folder, (path, name) => {
      if (name === 'b.json') stopper.abort();
      return stage(path, name);
    }),
  );
  await expect(importing).rejects.toMatchObject({ name: 'AbortError' });
  expect(readdirSync(home.root, { recursive: true })).toEqual(['staging']);
});

it.each(['cancel', 'disconnect'])('keeps an upload to its owner, and removes it on %s', async (ending) => {
  const { handlers, dispose, upload, staging } = await connect();
  const ticket = await upload([['run/a.json', '[']]);
  expect(statSync(join(staging, readdirSync(staging)[0])).mode & 0o777).toBe(0o700);
  if (ending === 'cancel') await handlers.cancelImport(ticket);
  else dispose();
  await vi.waitFor(() => expect(readdirSync(staging)).toEqual([]));
  await expect(handlers.finishImport(ticket)).rejects.toThrow('has ended');
});

it('adds no session when it is cancelled while reading', async () => {
  const { handlers, upload } = await connect();
  const ticket = await upload([['a.json', history('Never')]]);
  const [report] = await Promise.all([handlers.finishImport(ticket), handlers.cancelImport(ticket)]);
  expect(report).toBeNull();
  expect((await handlers.open({})).sessions.filter(({ origin }) => origin)).toEqual([]);
});

it('says that a database which came alone may have newer rows', async () => {
  const folder = tempFolder();
  const importOne = vi.fn(async () => ({ sessions: ['one'], problems: [], unread: [] }));
  await appendPiece(folder, 'agent.db', Buffer.from('SQLite format 3\0\x10\0\x02\x02', 'latin1'));
  expect((await stageUpload(folder, importOne)).problems).toEqual([
    expect.stringMatching(/agent\.db-wal.*newer rows/),
  ]);
  await appendPiece(folder, 'agent.db-wal', Buffer.alloc(0));
  expect(await stageUpload(folder, importOne)).toEqual({ sessions: ['one'], problems: [] });
});

it('renames and deletes an imported session, and refuses to run it', async () => {
  const { service, handlers, upload } = await connect();
  const [session] = (await handlers.finishImport(await upload([['a.json', history('Theirs')]]))).sessions;
  for (const attempt of [
    () => handlers.send({ session, text: 'Go on' }),
    () => handlers.resume({ session }),
    () => service.sessions.claim(session),
    () => service.sessions.sendToOtherProcess(session, 'Go on'),
  ])
    await expect(attempt()).rejects.toThrow("another agent's session");

  const listed = async () => (await service.listSessions()).find(({ id }) => id === session);
  await handlers.rename({ session, title: 'Mine' });
  expect(await listed()).toMatchObject({ title: 'Mine', state: 'closed' });
  await handlers.delete({ session });
  expect(await listed()).toBeUndefined();
});
