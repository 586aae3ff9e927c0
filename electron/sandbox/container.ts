import type { Container } from 'dockerode';
import type { Size } from '#shared/geometry';
import { type Engine, hasBridge } from './engine';
import { SandboxError, statusOf } from './errors';

export const SESSION_LABEL = 'afterimage.session';

const MEGABYTE = 1024 * 1024;
const MEMORY_BYTES = 3072 * MEGABYTE;
const SHARED_MEMORY_BYTES = 512 * MEGABYTE;
/** Threads count too, and Firefox has hundreds. */
const MAX_PROCESSES = 2048;

export interface SandboxOptions {
  image: string;
  size: Size;
  network: boolean;
  session: string;
}

export async function createContainer(engine: Engine, options: SandboxOptions): Promise<Container> {
  const { image, size, network, session } = options;
  if (network && !(await hasBridge(engine))) {
    throw new SandboxError(
      "This Docker engine has no bridge network, and a sandbox never shares the host's. Turn the network off for this session (--network off), or start Docker with its bridge.",
    );
  }
  try {
    return await engine.docker.createContainer({
      Image: image,
      Hostname: 'sandbox',
      User: '1000:1000',
      Env: [`SCREEN_SIZE=${size.width}x${size.height}`],
      Labels: { [SESSION_LABEL]: session },
      HostConfig: {
        NetworkMode: network ? 'bridge' : 'none',
        CapDrop: ['ALL'],
        SecurityOpt: ['no-new-privileges'],
        Memory: MEMORY_BYTES,
        ShmSize: SHARED_MEMORY_BYTES,
        PidsLimit: MAX_PROCESSES,
      },
    });
  } catch (error) {
    if (statusOf(error) !== 404) throw error;
    throw new SandboxError(`Docker has no image named ${image}. Build or pull it, then try again.`);
  }
}

export async function removeContainer(container: Container): Promise<void> {
  try {
    await container.remove({ force: true, v: true });
  } catch (error) {
    const goneOrGoing = statusOf(error) === 404 || statusOf(error) === 409;
    if (!goneOrGoing) throw error;
  }
}
