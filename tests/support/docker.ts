import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import type { SandboxOptions } from '../../electron/sandbox/container';
import { connectEngine, type Engine } from '../../electron/sandbox/engine';
import { openExec } from '../../electron/sandbox/exec';
import { buildImage, defaultImage, hasImage } from '../../electron/sandbox/image';
import { Sandbox } from '../../electron/sandbox/sandbox';

export const SANDBOX_CONTEXT = fileURLToPath(new URL('../../resources/sandbox', import.meta.url));

/** For a hook that may have to build the image. */
export const BUILD_TIMEOUT_MS = 15 * 60_000;

export function testEngine(): Promise<Engine> {
  if (!process.env.DOCKER_HOST) throw new Error('Tests use only the engine that DOCKER_HOST names.');
  return connectEngine();
}

/** The name of the default image, which is built if the engine lacks it. */
export async function ensureImage(): Promise<string> {
  const engine = await testEngine();
  const image = await defaultImage(SANDBOX_CONTEXT);
  return (await hasImage(engine, image)) ? image : buildImage(engine, SANDBOX_CONTEXT, () => {});
}

export async function startSandbox(options: Partial<SandboxOptions> = {}): Promise<Sandbox> {
  const defaults = { size: { width: 1280, height: 800 }, network: false, session: 'test' };
  return Sandbox.start(await testEngine(), { image: await ensureImage(), ...defaults, ...options });
}

/** Runs a program in a container and gives its stdout. Rejects if the program wrote to stderr. */
export async function execIn(containerId: string, command: string[]): Promise<string> {
  const { docker } = await testEngine();
  return text(await openExec(docker.getContainer(containerId), command));
}
