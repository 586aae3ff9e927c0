import { randomUUID } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import type { Backend, BuildProgress } from '../../../electron/sandbox/backend';
import { type Engine, hasBridge } from '../../../electron/sandbox/docker/engine';
import { SandboxError } from '../../../electron/sandbox/errors';
import { defaultImage, hasImage } from '../../../electron/sandbox/image/image';
import { RfbClient } from '../../../electron/sandbox/rfb/client';
import { Sandbox } from '../../../electron/sandbox/sandbox';
import {
  BUILD_TIMEOUT_MS,
  ensureImage,
  execIn,
  startSandbox,
  testBackend,
  testEngine,
} from '../../support/docker';
import { requires } from '../../support/requires';
import { containersOf } from '../../support/service';
import { colourAt } from './desktop';

vi.setConfig({ testTimeout: 60_000, hookTimeout: 60_000 });
const describeDocker = await requires('docker');

describeDocker('a sandbox', () => {
  let engine: Engine;
  let backend: Backend;
  let image: string;
  beforeAll(async () => {
    engine = await testEngine();
    backend = await testBackend();
    image = await ensureImage();
  }, BUILD_TIMEOUT_MS);

  async function start(options: Parameters<typeof startSandbox>[0] = {}) {
    const sandbox = await startSandbox(options);
    onTestFinished(() => sandbox.remove());
    return sandbox;
  }

  it('is confined, shows its desktop to us and to a viewer, and is removed', async () => {
    const session = randomUUID();
    const sandbox = await start({ session, size: { width: 1001, height: 701 } });
    const { HostConfig, Mounts } = await engine.docker.getContainer(sandbox.id).inspect();
    expect(HostConfig).toMatchObject({ NetworkMode: 'none', Memory: 3 * 2 ** 30, PidsLimit: 2048 });
    expect(Mounts).toEqual([]);
    expect(await containersOf(session)).toMatchObject([{ Id: sandbox.id, Ports: [] }]);
    expect(await execIn(sandbox.id, ['cat', '/proc/1/status'])).toMatch(
      /Uid:\t1000.*CapBnd:\t0+\n.*NoNewPrivs:\t1/s,
    );
    expect(await execIn(sandbox.id, ['sed', '1d', '/proc/net/tcp'])).toBe('');

    const { frame } = await sandbox.capture();
    expect([colourAt(frame, 10, 10), colourAt(frame, 500, 700)]).toEqual(['33475b', '1c2733']);
    expect((await RfbClient.connect(await sandbox.openViewer())).size).toEqual({ width: 1001, height: 701 });

    await sandbox.remove();
    expect(await containersOf(session)).toEqual([]);
  });

  it('can be attached to after a detach, and after a restart', async () => {
    const first = await start();
    await first.helper.call('move', { to: { x: 12, y: 34 } });
    first.detach();
    const second = await Sandbox.attach(backend, first.id);
    expect(await second.helper.call('pointer', {})).toEqual({ x: 12, y: 34 });

    const running = second.helper.call('run', { command: 'sleep 500', seconds: 500 }).catch((error) => error);
    await engine.docker.getContainer(first.id).restart({ t: 0 });
    expect(await running).toBeInstanceOf(SandboxError);
    await expect(second.capture()).rejects.toThrow('The sandbox stopped answering');

    const third = await Sandbox.attach(backend, first.id);
    expect(colourAt((await third.capture()).frame, 200, 200)).toBe('33475b');
    third.detach();
  });

  it("gets the bridge or an explanation when the network is on, never the host's", async () => {
    if (await hasBridge(engine)) {
      const { id } = await start({ network: true });
      expect((await engine.docker.getContainer(id).inspect()).HostConfig.NetworkMode).toBe('bridge');
    } else {
      await expect(start({ network: true })).rejects.toThrow('Turn the network off');
    }
  });

  it('leaves no container when its start fails or is stopped', async () => {
    const session = randomUUID();
    await expect(start({ session, image: 'afterimage-missing' })).rejects.toThrow('no image named');
    await expect(start({ session, image: 'debian:bookworm-slim' })).rejects.toThrow(SandboxError);
    const stop = new AbortController();
    const starting = Sandbox.start(
      backend,
      { image, session, network: false, size: { width: 800, height: 600 } },
      { signal: stop.signal },
    );
    stop.abort();
    await expect(starting).rejects.toBe(stop.signal.reason);
    expect(await containersOf(session)).toEqual([]);
  });

  it('reports the steps of a build, and its failure', async () => {
    const context = await mkdtemp(join(tmpdir(), 'afterimage-context-'));
    onTestFinished(() => rm(context, { recursive: true }));
    await writeFile(join(context, 'Dockerfile'), `FROM ${image}\nRUN echo no such package && false\n`);
    const progress: BuildProgress[] = [];
    await expect(backend.buildImage(context, (step) => progress.push(step))).rejects.toThrow(
      /failed to build.*last output was "no such package"/,
    );
    expect(progress).toContainEqual({ step: 2, steps: 2, line: 'no such package' });
    expect(await hasImage(backend, await defaultImage(context))).toBe(false);
  });
});
