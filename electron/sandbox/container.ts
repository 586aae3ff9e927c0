import type { Container, ContainerInfo } from 'dockerode';
import type { Size } from '#shared/geometry';
import { type Engine, hasBridge } from './engine';
import { SandboxError, statusOf } from './errors';

export const SESSION_LABEL = 'afterimage.session';
const OWNER_LABEL = 'afterimage.owner';
/** Labels cannot change, so it is the name that says that the user has asked for a container to stay. */
const KEPT_PREFIX = 'afterimage-kept-';
const STOP_WAIT_MS = 3000;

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

/** A container that some copy of Afterimage has made. */
export interface LabelledContainer {
  id: string;
  session: string;
  /** Whether it was made from this data folder, on this machine. */
  ours: boolean;
  kept: boolean;
  running: boolean;
  createdAt: number;
}

export async function findContainers(engine: Engine, session?: string): Promise<LabelledContainer[]> {
  const label = session ? `${SESSION_LABEL}=${session}` : SESSION_LABEL;
  const found = await engine.docker.listContainers({ all: true, filters: { label: [label] } });
  return found.map(({ Id, Labels, Names, State, Created }: ContainerInfo) => ({
    id: Id,
    session: Labels[SESSION_LABEL] ?? '',
    ours: Labels[OWNER_LABEL] === engine.owner,
    kept: Names.some((name) => name.startsWith(`/${KEPT_PREFIX}`)),
    running: State === 'running',
    createdAt: Created * 1000,
  }));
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
      Labels: { [SESSION_LABEL]: session, [OWNER_LABEL]: engine.owner },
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

export async function markKept(container: Container): Promise<void> {
  await container.rename({ name: `${KEPT_PREFIX}${container.id.slice(0, 12)}` });
}

/** A dying container's streams close a moment before the engine says that it has stopped. */
export async function removeOnceStopped(container: Container): Promise<void> {
  await container.wait({ abortSignal: AbortSignal.timeout(STOP_WAIT_MS) });
  await removeContainer(container);
}
