import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { getDefaultHighWaterMark } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import type { Backend } from '../../electron/sandbox/backend';
import { RefusedError, SandboxError } from '../../electron/sandbox/errors';
import { defaultImage, hasImage } from '../../electron/sandbox/image/image';
import { RfbClient } from '../../electron/sandbox/rfb/client';
import { ByteReader } from '../../electron/sandbox/rfb/streams';
import { Sandbox } from '../../electron/sandbox/sandbox';
import { BUILD_TIMEOUT_MS, SANDBOX_CONTEXT } from './docker';

const size = { width: 801, height: 601 };

/** Declares, in the enclosing suite, the tests that every Backend must pass. One for a cluster is told its image. */
export function backendContract(connect: () => Promise<Backend>, cluster?: { image: string }) {
  const absent = 'localhost/afterimage-absent';
  const session = randomUUID();
  let backend: Backend;
  let image: string;
  let sandbox: Sandbox;

  beforeAll(async () => {
    backend = await connect();
    image = cluster?.image ?? (await defaultImage(SANDBOX_CONTEXT));
    if (!(await hasImage(backend, image))) await backend.buildImage(SANDBOX_CONTEXT, () => {});
    sandbox = await Sandbox.start(backend, { image, size, network: false, session });
  }, BUILD_TIMEOUT_MS);
  afterAll(() => sandbox?.remove());

  const output = async (...command) => text(await backend.exec(sandbox.id, command));
  const run = (command, signal?) => sandbox.helper.call('run', { command, seconds: 60 }, signal);

  it('says what a pod cannot do only if its desktops are pods', () => {
    expect([!backend.cluster, !!backend.measure, !!backend.buildImage]).toEqual(Array(3).fill(!cluster));
  });

  if (!cluster)
    it('finds the image that it has, and no other', async () => {
      expect(await backend.findImage(image)).toMatch(/\w/);
      for (const name of ['afterimage-absent', 'Not A Name'])
        expect(await backend.findImage(name)).toBeUndefined();
    });

  it('leaves nothing behind when the image is missing', async () => {
    const options = { image: absent, size, network: false, session: randomUUID() };
    const error = await backend.create(options).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(SandboxError);
    expect(error.message).toContain(`no image named ${absent}`);
    expect(await backend.list(options.session)).toEqual([]);
  });

  it('lists a running desktop, by its session and among all', async () => {
    const [listed, ...others] = await backend.list(session);
    expect(others).toEqual([]);
    expect(listed).toMatchObject({ id: sandbox.id, session, ours: true, kept: false, running: true });
    expect(Math.abs(Date.now() - listed.createdAt)).toBeLessThan(10 * 60_000);
    expect(await backend.list()).toContainEqual(listed);
    expect(await backend.waitForExit(sandbox.id, 50)).toBeUndefined();
  });

  it('carries every byte both ways while a program runs', async () => {
    const stream = await backend.exec(sandbox.id, ['cat']);
    onTestFinished(() => void stream.destroy());
    const reader = new ByteReader(stream);
    const everyByte = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
    for (const sent of [Buffer.from('first'), Buffer.alloc(300_000, everyByte)]) {
      stream.write(sent);
      expect((await reader.read(sent.length)).equals(sent)).toBe(true);
    }
  });

  it('keeps the last output of a program that has ended for a reader that is behind', async () => {
    // The first part fills the stream's buffer, so the second waits in the connection, with its end.
    const first = 'x'.repeat(getDefaultHighWaterMark(false));
    await sandbox.helper.call('write', { path: '/tmp/first', text: first });
    const stream = await backend.exec(sandbox.id, ['sh', '-c', 'cat /tmp/first; sleep 0.1; echo last']);
    stream.read(0);
    await sleep(500);
    let received = '';
    for await (const chunk of stream) {
      received += chunk;
      await sleep(50);
    }
    expect(received).toBe(`${first}last\n`);
  });

  it('passes arguments as they are, and fails with what a program wrote to stderr', async () => {
    expect(await output('echo', '$HOME; a  b')).toBe('$HOME; a  b\n');
    await expect(output('cat', '/tmp/absent')).rejects.toThrow('No such file');
  });

  it('shows the same files to the editor, the shell and a program', async () => {
    await sandbox.helper.call('write', { path: '/tmp/note', text: 'one\n' });
    expect(await run('echo two >> /tmp/note')).toEqual({ output: '', ending: 'finished', status: 0 });
    expect(await sandbox.helper.call('read', { path: '/tmp/note' })).toEqual({
      kind: 'file',
      text: 'one\ntwo\n',
    });
    expect(await output('cat', '/tmp/note')).toBe('one\ntwo\n');
    expect(await run('cat /tmp/absent')).toMatchObject({ status: 1 });
    await expect(sandbox.helper.call('read', { path: '/tmp/absent' })).rejects.toThrow(RefusedError);
  });

  it('stops a command, and takes the next', async () => {
    await expect(run('sleep 500', AbortSignal.timeout(50))).rejects.toThrow('aborted');
    expect(await run('echo next')).toMatchObject({ output: 'next\n' });
  });

  it('has a screen of the size asked for, which input changes', async () => {
    const { frame } = await sandbox.capture();
    expect([frame.width, frame.height]).toEqual([size.width, size.height]);
    const viewer = await sandbox.openViewer();
    expect((await RfbClient.connect(viewer)).size).toEqual(size);
    viewer.destroy();

    // On the real desktop, this is the terminal's launcher.
    const at = { x: 74, y: size.height - 24 };
    await sandbox.interact(() => sandbox.helper.call('click', { button: 1, count: 1, at }));
    expect((await sandbox.capture()).frame.pixels.equals(frame.pixels)).toBe(false);
    expect(await sandbox.helper.call('pointer', {})).toEqual(at);
  });

  if (!cluster)
    it('measures the files that a desktop has added', async () => {
      const before = await backend.measure(sandbox.id);
      await run('head -c 3000000 /dev/urandom > /tmp/large');
      expect((await backend.measure(sandbox.id)) - before).toBeCloseTo(3e6, -6);
    });

  if (!cluster)
    it('stops a desktop in the middle of a command, and wakes it with its files and a working shell', async () => {
      const options = { image, size, network: false, session: randomUUID() };
      const first = await Sandbox.start(backend, options);
      const { id } = first;
      onTestFinished(() => backend.remove(id));
      expect(await backend.wake(id)).toBe('running');
      await first.helper.call('run', { command: 'echo kept > /tmp/mine', seconds: 60 });
      const cut = expect(first.helper.call('run', { command: 'sleep 500', seconds: 500 })).rejects;
      await Promise.all([cut.toThrow(SandboxError), first.disconnected, backend.stop(id)]);
      await backend.stop(id);
      expect(await backend.list(options.session)).toMatchObject([{ id, running: false }]);
      expect(await backend.measure(id)).toBeGreaterThan(0);

      expect(await backend.wake(id)).toBe('stopped');
      const second = await Sandbox.attach(backend, id);
      expect(await second.helper.call('run', { command: 'cat /tmp/mine', seconds: 60 })).toMatchObject({
        output: 'kept\n',
      });
      await second.remove();
      await expect(backend.stop(id)).resolves.toBeUndefined();
      await expect(backend.wake(id)).rejects.toThrow();
    });

  if (cluster)
    it('stops a pod in the middle of a command by removing it', async () => {
      const options = { image, size, network: true, session: randomUUID() };
      const first = await Sandbox.start(backend, options);
      const { id } = first;
      expect(await backend.wake(id)).toBe('running');
      const cut = expect(first.helper.call('run', { command: 'sleep 500', seconds: 500 })).rejects;
      await Promise.all([cut.toThrow(SandboxError), first.disconnected, backend.stop(id)]);
      expect(await backend.list(options.session)).toEqual([]);
      await expect(backend.stop(id)).resolves.toBeUndefined();
      await expect(backend.wake(id)).rejects.toThrow('Its files are gone');
    });

  it('keeps a desktop as it was, and removes it with its streams', async () => {
    const options = { image, size, network: false, session: randomUUID() };
    const first = await Sandbox.start(backend, options);
    const { id } = first;
    onTestFinished(() => backend.remove(id));
    await first.helper.call('write', { path: '/tmp/mine', text: 'kept' });
    await expect(output('cat', '/tmp/mine')).rejects.toThrow('No such file');
    await first.keep();
    expect(await backend.list(options.session)).toMatchObject([{ id, kept: true, running: true }]);

    const second = await Sandbox.attach(backend, id);
    expect(await second.helper.call('read', { path: '/tmp/mine' })).toMatchObject({ text: 'kept' });
    const closed = once((await backend.exec(id, ['cat'])).resume(), 'close');
    await backend.remove(id);
    await Promise.all([closed, second.disconnected]);
    expect(await backend.list(options.session)).toEqual([]);
    await expect(backend.exec(id, ['true'])).rejects.toThrow();
    await expect(backend.remove(id)).resolves.toBeUndefined();
  });
}
