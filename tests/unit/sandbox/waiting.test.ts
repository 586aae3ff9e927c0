import { text } from 'node:stream/consumers';
import { afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { SandboxError } from '../../../electron/sandbox/errors';
import { recentFiles } from '../../../electron/sandbox/transfer';
import { DEADLINE_MS } from '../../../electron/sandbox/waiting';
import { SessionDesktop } from '../../../electron/service/session/desktop';
import { findHome } from '../../../electron/store/home';
import { createJournal } from '../../support/journal';
import { MemoryBackend } from '../../support/memory-backend';
import { until } from '../../support/service';
import { tempFolder } from '../../support/temp';

const never = () => new Promise<never>(() => {});
const fakeTimers = () =>
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] });
const failureOf = (promise) => promise.catch((error) => error);
afterEach(() => void vi.useRealTimers());

async function createDesktop() {
  const backend = new MemoryBackend();
  const home = { ...findHome(tempFolder()), backend };
  const journal = await createJournal({}, home);
  const listener = { onLost: vi.fn(), onFull: vi.fn(), onActivity: vi.fn() };
  const desktop = new SessionDesktop(journal, home, listener);
  onTestFinished(async () => {
    desktop.leave();
    await journal.close();
  });
  const stop = new AbortController();
  return { backend, desktop, listener, stop, open: () => desktop.open(stop.signal) };
}

it('waits for a long command while the desktop lives, and says nothing', async () => {
  const { open, listener, stop } = await createDesktop();
  const { helper } = await open();
  listener.onActivity.mockClear();
  fakeTimers();
  const running = failureOf(helper.call('run', { command: 'sleep 500', seconds: 120 }, stop.signal));
  await vi.advanceTimersByTimeAsync(120_000);
  stop.abort('stopped');
  expect(await running).toBe('stopped');
  expect(listener.onActivity).not.toHaveBeenCalled();
});

it.each(['leave', 'remove'])('gives up a paused desktop, whose files outlast %s', async (ending) => {
  const { backend, desktop, open, listener } = await createDesktop();
  const { id, helper } = await open();
  await helper.call('write', { path: '/tmp/a', text: 'mine' });
  backend.pause(id);
  fakeTimers();
  const running = helper.call('run', { command: 'true', seconds: 120 }).catch(async (error) => {
    await desktop[ending]();
    return error;
  });
  await vi.advanceTimersByTimeAsync(5000);
  expect(listener.onActivity).toHaveBeenLastCalledWith({ kind: 'waiting', what: 'the desktop to answer' });
  await vi.advanceTimersByTimeAsync(DEADLINE_MS - 5000);
  expect((await running).message).toMatch(/stopped answering: nothing came from it for 30 s/);
  expect(listener.onActivity).toHaveBeenLastCalledWith(null);
  expect(listener.onLost).toHaveBeenCalledOnce();

  vi.useRealTimers();
  expect(await (await open()).helper.call('read', { path: '/tmp/a' })).toMatchObject({ text: 'mine' });
});

it('gives up a transfer that falls silent', async () => {
  const { backend, open } = await createDesktop();
  const sandbox = await open();
  const silent = await backend.exec(sandbox.id, ['cat']);
  vi.spyOn(backend, 'exec').mockResolvedValue(silent);
  fakeTimers();
  const listing = failureOf(recentFiles(sandbox));
  await vi.advanceTimersByTimeAsync(DEADLINE_MS);
  expect(await listing).toBeInstanceOf(SandboxError);
  expect(silent.destroyed).toBe(true);
});

it('ends a program of its own when the desktop is paused under it', async () => {
  const { backend, open } = await createDesktop();
  const sandbox = await open();
  fakeTimers();
  const output = failureOf(text(await sandbox.exec(['cat'])));
  backend.pause(sandbox.id);
  await vi.advanceTimersByTimeAsync(2 * DEADLINE_MS);
  expect((await output).message).toContain('stopped answering');
});

const STARTING = ['list', 'findImage', 'buildImage', 'create', 'exec'] as const;

it.each(STARTING)('says so when the engine freezes in %s, and fails in the end', async (method) => {
  const { backend, open, listener } = await createDesktop();
  const frozen = vi.spyOn(backend, method).mockImplementation(never);
  fakeTimers();
  const opening = failureOf(open());
  while (frozen.mock.calls.length === 0) await new Promise(setImmediate);
  await vi.advanceTimersByTimeAsync(5000);
  expect(listener.onActivity).toHaveBeenLastCalledWith({ kind: 'waiting', what: expect.any(String) });
  await vi.advanceTimersByTimeAsync(5 * 60_000);
  expect((await opening).message).toContain('nothing came from it');
});

it.each(STARTING)('yields to Stop when the engine freezes in %s', async (method) => {
  const { backend, open, stop } = await createDesktop();
  const frozen = vi.spyOn(backend, method).mockImplementation(never);
  fakeTimers();
  const opening = failureOf(open());
  while (frozen.mock.calls.length === 0) await new Promise(setImmediate);
  stop.abort('stopped');
  await vi.advanceTimersByTimeAsync(3000);
  expect(await opening).toBe('stopped');
  expect(frozen.mock.calls[0].find((argument) => argument instanceof AbortSignal).aborted).toBe(true);
});

it.each(['remove', 'keep'] as const)('ends a %s on a frozen engine', async (method) => {
  const { backend, desktop, open } = await createDesktop();
  await open();
  vi.spyOn(backend, method).mockImplementation(never);
  fakeTimers();
  const closing = failureOf(desktop[method]());
  await vi.advanceTimersByTimeAsync(15_000);
  expect(await closing).toBeInstanceOf(SandboxError);
});

it('stops a desktop that is full, and names the next step', async () => {
  const { backend, desktop, open, listener } = await createDesktop();
  const { id } = await open();
  backend.fill(id, 12.34e9);
  await until(() => listener.onFull.mock.calls.length > 0);
  expect(listener.onFull.mock.calls).toEqual([[expect.stringMatching(/12\.3 GB.*10 GB.*Continue/)]]);
  await desktop.remove();
  expect(await backend.list()).toMatchObject([{ id, running: false }]);
});
