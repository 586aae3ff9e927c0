import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import type { Backend, DesktopOptions } from '../../electron/sandbox/backend';
import { connectDocker } from '../../electron/sandbox/docker/backend';
import { connectEngine, type Engine } from '../../electron/sandbox/docker/engine';
import { defaultImage, hasImage } from '../../electron/sandbox/image/image';
import { Sandbox } from '../../electron/sandbox/sandbox';

export const SANDBOX_CONTEXT = fileURLToPath(new URL('../../resources/sandbox', import.meta.url));

/** For a hook that may have to build the image. */
export const BUILD_TIMEOUT_MS = 15 * 60_000;

function namedHost(): string {
  if (!process.env.DOCKER_HOST) throw new Error('Tests use only the engine that DOCKER_HOST names.');
  return process.env.DOCKER_HOST;
}

/** Docker's own API, for looking behind the Backend. */
export async function testEngine(): Promise<Engine> {
  return connectEngine({ dockerHost: namedHost() });
}

export async function testBackend(owner = 'test'): Promise<Backend> {
  return connectDocker({ dockerHost: namedHost(), owner });
}

/** The name of the default image, which is built if the engine lacks it. */
export async function ensureImage(): Promise<string> {
  const backend = await testBackend();
  const image = await defaultImage(SANDBOX_CONTEXT);
  return (await hasImage(backend, image)) ? image : backend.buildImage(SANDBOX_CONTEXT, () => {});
}

export async function startSandbox(options: Partial<DesktopOptions> = {}): Promise<Sandbox> {
  const defaults = { size: { width: 1280, height: 800 }, network: false, session: 'test' };
  return Sandbox.start(await testBackend(), { image: await ensureImage(), ...defaults, ...options });
}

/** Runs a program in a container and gives its stdout. Rejects if the program wrote to stderr. */
export async function execIn(containerId: string, command: string[]): Promise<string> {
  return text(await (await testBackend()).exec(containerId, command));
}
