import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { connectEngine } from '../../../electron/sandbox/docker/engine';
import { defaultImage } from '../../../electron/sandbox/image/image';

let folder: string;
beforeEach(async () => {
  folder = await mkdtemp(join(tmpdir(), 'afterimage-'));
});
afterEach(async () => {
  vi.unstubAllEnvs();
  await rm(folder, { recursive: true });
});

it('says where Docker was not found, and what to do', async () => {
  const address = `unix://${folder}/docker.sock`;
  vi.stubEnv('DOCKER_HOST', address);
  await expect(connectEngine()).rejects.toThrow(
    `Docker was not found at ${address}. Install and start Docker`,
  );
});

it('names the image after its context', async () => {
  const tagOf = async (dockerfile: string) => {
    await writeFile(join(folder, 'Dockerfile'), dockerfile);
    return defaultImage(folder);
  };
  const first = await tagOf('FROM a');
  expect(await tagOf('FROM b')).not.toBe(first);
  expect(await tagOf('FROM a')).toBe(first);
});
