import { copyFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { connectDocker } from '../../../electron/sandbox/docker/backend';
import { Sandbox } from '../../../electron/sandbox/sandbox';
import { cli } from '../../support/cli';
import { BUILD_TIMEOUT_MS, ensureImage } from '../../support/docker';
import { bash } from '../../support/fake-api';
import { requires } from '../../support/requires';
import { lastBlocks, until } from '../../support/service';
import { useSite } from '../../support/site';
import { tempFolder } from '../../support/temp';
import { expectMainJob, openService } from './main-job';
import { createDockerd, imageCopier, startLink, writeCertificates, writeSsh } from './servers';

const describeDockerd = await requires('docker', 'dockerd');
const describeSsh = await requires('docker', 'sshd');

// These tests run in order: the first finds the engine without the image, and leaves it there.
describeDockerd('an engine over TLS', () => {
  let dockerd: Awaited<ReturnType<typeof createDockerd>>;
  const overTls = (port = dockerd.port, certificates = dockerd.certificates) => ({
    DOCKER_HOST: `tcp://127.0.0.1:${port}`,
    DOCKER_TLS_VERIFY: '1',
    DOCKER_CERT_PATH: certificates,
  });
  const connectWith = (env) => connectDocker({ env, owner: 'test' });

  beforeAll(async () => {
    await ensureImage();
    dockerd = await createDockerd();
    await dockerd.start();
  }, BUILD_TIMEOUT_MS);
  afterAll(() => dockerd.dispose());

  it(
    'says that the build failed, and continues once there is an image',
    async () => {
      const copyImage = await imageCopier();
      const engine = await dockerd.connect();
      // A base image with no files in it, so that the first RUN fails.
      const emptyArchive = Readable.from([Buffer.alloc(1024)]);
      await text(await engine.docker.importImage(emptyArchive, { repo: 'debian', tag: 'bookworm-slim' }));

      const { start, goOn } = await openService([], overTls());
      const session = await start();
      expect(await session.ending).toMatchObject({ reason: expect.stringContaining('failed to build') });
      await copyImage(engine);
      expect(await goOn(session.journal.header.id)).toMatchObject({
        outcome: 'finished',
        told: expect.stringContaining('The first task'),
      });
    },
    BUILD_TIMEOUT_MS,
  );

  it('runs a session', async () => {
    const { engine } = await expectMainJob(overTls());
    expect(engine.details).toMatchObject({ product: 'Docker', address: overTls().DOCKER_HOST });
  });

  it('carries a forwarded port and an allowed host, which are on this side of the link', async () => {
    const [forwarded, allowed, blocked] = [await useSite(), await useSite(), await useSite()];
    const viaProxy = `curl -s --noproxy '' 127.0.0.1:${allowed.port} 127.0.0.1:${blocked.port}`;
    const script = [{ calls: [bash(`curl -s localhost:${forwarded.port}; ${viaProxy}`)] }];
    const { service, api } = await openService(script, { ...overTls(), NO_PROXY: '*', no_proxy: '*' });
    const from = { forward: [forwarded.port], allow: [`127.0.0.1:${allowed.port}`] };
    const session = await service.sessions.start({ task: 'Look', settings: {}, from });
    await session.ending;
    expect(lastBlocks(api)[0].content[0].text).toMatch(/hello from localhost.*hello from 127.*Blocked by/s);
    expect(blocked.seen).toEqual([]);
    await session.close();
  });

  it('sends the screen compressed', async () => {
    const link = await startLink(dockerd.port);
    const size = { width: 1280, height: 800 };
    const options = { image: await ensureImage(), size, network: false, session: 'test' };
    const sandbox = await Sandbox.start(await connectWith(overTls(link.port)), options);
    onTestFinished(() => sandbox.remove());
    await sandbox.helper.call('run', {
      command: 'xterm -geometry 200x55 -e "ls -l /etc; cat" &',
      seconds: 10,
    });
    const { frame } = await sandbox.capture();
    // That is every byte since the first handshake, against a single raw frame.
    expect(link.received).toBeLessThan(frame.pixels.length / 10);
  });

  it('refuses an engine that the authority has not signed, and explains a missing certificate or TLS', async () => {
    const [strangers, authorityOnly] = [tempFolder(), tempFolder()];
    writeCertificates(strangers);
    copyFileSync(`${dockerd.certificates}/ca.pem`, `${authorityOnly}/ca.pem`);
    await expect(connectWith(overTls(dockerd.port, strangers))).rejects.toThrow(/certificate.*ca\.pem/s);
    await expect(connectWith(overTls(dockerd.port, authorityOnly))).rejects.toThrow('cert.pem');
    await expect(connectWith({ DOCKER_HOST: overTls().DOCKER_HOST })).rejects.toThrow('DOCKER_TLS_VERIFY=1');
  });

  it('comes back to the same desktop after the link breaks', async () => {
    const link = await startLink(dockerd.port);
    const script = [
      { calls: [bash('echo $((6 * 7))x > /tmp/a')] },
      { text: 'Done' },
      { calls: [bash('cat /tmp/a')] },
    ];
    const { service, start, goOn } = await openService(script, overTls(link.port));
    const session = await start();
    const { id } = session.journal.header;
    await session.ending;
    link.cut();
    await until(() => !service.sessions.find(id));
    expect((await goOn(id)).told).toMatch(/the same desktop.*42x/);
  });

  it('says that the engine has stopped, and continues once it is back', async () => {
    const { service, start, goOn } = await openService([], overTls());
    const session = await start();
    const { id } = session.journal.header;
    await session.ending;
    await dockerd.stop();
    await until(() => !service.sessions.find(id));
    expect(await goOn(id)).toMatchObject({
      outcome: 'failed',
      reason: expect.stringContaining('is not running'),
    });

    await dockerd.start();
    expect(await goOn(id)).toMatchObject({
      outcome: 'finished',
      told: expect.stringMatching(/The first task.*has been started again/),
    });
    expect(await (await dockerd.connect()).docker.listContainers({ all: true })).toHaveLength(1);
  });
});

describeSsh('an engine over ssh', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  function overSsh(host) {
    const folder = tempFolder();
    writeSsh(folder);
    const socket = process.env.DOCKER_HOST.replace('unix://', '');
    return { DOCKER_HOST: `ssh://root@${host}${socket}`, PATH: `${folder}:${process.env.PATH}` };
  }

  it('runs a session', async () => {
    const { engine } = await expectMainJob(overSsh('workshop'));
    expect(engine.details.address).toMatch(/^ssh:/);
  });

  it('refuses a host whose key is not known', async () => {
    const { code, json } = await cli(tempFolder(), ['doctor', '--json'], overSsh('stranger'));
    expect(code).toBe(1);
    expect(json.checks.engine.message).toMatch(/Host key verification failed.*without a prompt/s);
  });
});
