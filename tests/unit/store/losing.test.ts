import { randomBytes } from 'node:crypto';
import { cpSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { feedEvents } from '../../../electron/service/window/feed';
import { readFull } from '../../../electron/store/content/served-images';
import { findHome } from '../../../electron/store/home';
import { Journal } from '../../../electron/store/journal';
import { lockHolder, tryLock } from '../../../electron/store/lock';
import { logPath } from '../../../electron/store/log-reader';
import { LogGone } from '../../../electron/store/log-writer';
import { lockSweep } from '../../../electron/store/sweeps';
import { computer } from '../../support/fake-api';
import { converse, createJournal } from '../../support/journal';
import { tempFolder } from '../../support/temp';

vi.mock('node:crypto', async (original) => {
  const real = await original();
  return { ...real, randomBytes: vi.fn(real.randomBytes) };
});
vi.mock('node:fs/promises', async (original) => {
  const real = await original();
  return { ...real, readFile: vi.fn(real.readFile) };
});

const STARTED = { type: 'run_started' };
const FACTS = { width: 1, height: 1, mediaType: 'image/png' };
const TOO_MANY = Object.assign(new Error('EMFILE: too many open files'), { code: 'EMFILE' });
const remove = (path) => rmSync(path, { recursive: true });

function replaceLog(folder, change = (text) => text) {
  writeFileSync(`${logPath(folder)}.new`, change(readFileSync(logPath(folder), 'utf8')));
  renameSync(`${logPath(folder)}.new`, logPath(folder));
}

afterEach(() => {
  vi.useRealTimers();
  vi.resetAllMocks();
});

it('gives a new session another id than a closed one that drew the same', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  const home = findHome(tempFolder());
  randomBytes.mockReturnValueOnce(Buffer.alloc(2)).mockReturnValueOnce(Buffer.alloc(2));
  const first = await createJournal({}, home);
  first.append(STARTED);
  await first.close();
  const log = readFileSync(logPath(first.folder), 'utf8');
  const second = await createJournal({}, home);
  expect(first.header.id).toMatch(/-0000$/);
  expect(second.header.id).not.toBe(first.header.id);
  expect(readFileSync(logPath(first.folder), 'utf8')).toBe(log);
});

it("refuses a new sweep an ended one's folder", async () => {
  const home = findHome(tempFolder());
  await (await lockSweep(home, { id: 'one' })).release();
  await expect(lockSweep(home, { id: 'one' })).rejects.toThrow('holds another sweep');
});

it.each([
  ['its folder is deleted', remove, 'deleted'],
  ['its log is deleted', (folder) => remove(logPath(folder)), 'deleted'],
  ['its log is replaced', replaceLog, 'replaced'],
  ['its log is emptied', (folder) => writeFileSync(logPath(folder), ''), 'replaced'],
])('writes nothing more, and says why, once %s', async (_name, spoil, word) => {
  const journal = await createJournal();
  spoil(journal.folder);
  expect(() => journal.append(STARTED)).toThrow(LogGone);
  expect(() => journal.append(STARTED)).toThrow(`was ${word}`);
  await expect(journal.images.put(Buffer.from('x'), FACTS)).rejects.toThrow(LogGone);
  await journal.close();
  expect(existsSync(`${journal.folder}/images`)).toBe(false);
});

it('never makes a deleted folder again', async () => {
  const journal = await createJournal();
  const putting = journal.images.put(Buffer.from('x'), FACTS);
  renameSync(journal.folder, `${journal.folder}-moved`);
  await expect(putting).rejects.toThrow(LogGone);
  await expect(tryLock(journal.folder)).rejects.toThrow('ENOENT');
  await journal.close();
  expect(existsSync(journal.folder)).toBe(false);
});

it('leaves alone the lock of a session that has taken its place', async () => {
  const old = await createJournal();
  renameSync(old.folder, `${old.folder}-moved`);
  cpSync(logPath(`${old.folder}-moved`), logPath(old.folder));
  await Journal.open(old.folder);
  await old.close();
  expect(await lockHolder(old.folder)).toBe(process.pid);
});

it("reaches no other session's log by a write or a close after closing", async () => {
  const closed = await createJournal();
  await closed.close();
  const other = await createJournal();
  const log = readFileSync(logPath(other.folder), 'utf8');
  expect(() => closed.append(STARTED)).toThrow('has been closed');
  await closed.close();
  expect(readFileSync(logPath(other.folder), 'utf8')).toBe(log);
  expect(() => other.append(STARTED)).not.toThrow();
});

it('feeds a window a replaced log from its start', async () => {
  const { folder } = await createJournal();
  const pushes = [];
  const closed = new AbortController();
  onTestFinished(() => closed.abort());
  await feedEvents('one', folder, (push) => pushes.push(push), closed.signal);
  replaceLog(folder, (text) => text.replace('Look around', 'Another task'));
  await expect.poll(() => pushes.map(({ from }) => from)).toEqual([0, 0]);
  expect(pushes[1].events[0].task).toBe('Another task');
});

it('outwaits a passing read error, fails the turn on a lasting one, and loses no image', async () => {
  const script = Array.from({ length: 3 }, () => ({ calls: [computer('screenshot')] }));
  const { journal, conversation, exchange, ask } = await converse({ script });
  const [id] = await exchange();
  readFile.mockRejectedValueOnce(TOO_MANY);
  await exchange();

  readFile.mockRejectedValue(TOO_MANY);
  await expect(ask()).rejects.toThrow(/cannot be read just now \(EMFILE.*try again/);
  await expect(readFull(journal.images, id)).rejects.toThrow('EMFILE');
  readFile.mockReset();
  await ask();
  expect(readFileSync(logPath(journal.folder), 'utf8')).not.toContain('image_lost');
  expect(conversation.turns).toHaveLength(3);
});
