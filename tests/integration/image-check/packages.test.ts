import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { STABLE_IMAGE } from '../../../electron/sandbox/image/image';
import { imageFor } from '../../../electron/service/engine/sandbox-image';
import {
  BUILD_TIMEOUT_MS,
  ensureImage,
  execIn,
  startSandbox,
  testBackend,
  testEngine,
} from '../../support/docker';
import { requires } from '../../support/requires';
import { imageWith } from './images';

const describeDocker = await requires('docker');
const quiet = { onActivity() {} };

describeDocker('extra packages', { timeout: BUILD_TIMEOUT_MS }, () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('are built once, and give no root even with sudo among them', async () => {
    const backend = await testBackend();
    const { docker } = await testEngine();
    const heard = [];
    const asker = { onActivity: (activity) => heard.push(activity?.kind) };
    const image = await imageFor(backend, { packages: ['sudo', 'bc'] }, asker);
    onTestFinished(() => docker.getImage(image).remove({ force: true, noprune: true }));
    expect(heard.splice(0)).toContain('building');
    expect(await imageFor(backend, { packages: ['bc', 'sudo'] }, asker)).toBe(image);
    expect(heard).not.toContain('building');
    expect((await docker.getImage(image).inspect()).RepoTags).not.toContain(STABLE_IMAGE);

    const sandbox = await startSandbox({ image });
    onTestFinished(() => sandbox.remove());
    const script = 'echo "6 * 7" | bc; id -u; sudo -n id -u 2>&1; touch /usr/bin/x 2>&1; true';
    const output = await execIn(sandbox.id, ['sh', '-c', script]);
    expect(output).toMatch(/^42\n1000\nsudo: .*no new privileges[\s\S]*Permission denied/);
  });

  it("go onto an image of the user's own, which keeps what it had", async () => {
    const own = await imageWith(['RUN echo mine > /etc/own']);
    const { docker } = await testEngine();
    const lines = [];
    const asker = { onActivity: (activity) => lines.push(activity?.line) };
    const image = await imageFor(await testBackend(), { image: own, packages: ['bc'] }, asker);
    onTestFinished(() => docker.getImage(image).remove({ force: true }));
    expect(lines.join('\n')).not.toContain('Reading database ... 50%');
    const sandbox = await startSandbox({ image });
    onTestFinished(() => sandbox.remove());
    expect(await execIn(sandbox.id, ['sh', '-c', 'cat /etc/own; echo 1+1 | bc; id -u'])).toMatch(
      /^mine\n2\n1000/,
    );
  });

  it('name each one that Debian lacks, and take none for a pattern', async () => {
    const packages = ['bc', 'afterimage-absent', 'cows.y'];
    await expect(imageFor(await testBackend(), { packages }, quiet)).rejects.toThrow(
      'Debian has no package named afterimage-absent or cows.y',
    );
  });

  it('are refused on an image without apt', async () => {
    const image = await imageWith(['RUN rm /usr/bin/apt-get']);
    onTestFinished(async () => {
      // The failed build's first layer would keep that image from going.
      const { docker } = await testEngine();
      const { Id } = await docker.getImage(image).inspect();
      for (const layer of await docker.listImages({ all: true }))
        if (layer.ParentId === Id) await docker.getImage(layer.Id).remove({ noprune: true });
    });
    await expect(imageFor(await testBackend(), { image, packages: ['bc'] }, quiet)).rejects.toThrow(
      `The image ${image} has no apt-get`,
    );
  });
});
