import Docker from 'dockerode';
import { messageOf } from '#shared/errors';
import { SandboxError } from './errors';

const PING_TIMEOUT_MS = 5000;

export interface Engine {
  docker: Docker;
  /** Where the engine was reached, for showing to the user. */
  address: string;
  version: string;
}

function explain(error: unknown, address: string): string {
  switch ((error as NodeJS.ErrnoException).code) {
    case 'ENOENT':
      return `Docker was not found at ${address}. Install and start Docker, or set DOCKER_HOST to your engine.`;
    case 'ECONNREFUSED':
      return `Docker is not running at ${address}. Start it, or set DOCKER_HOST to another engine.`;
    case 'EACCES':
      return `You may not use Docker at ${address}. Add your user to the docker group and log in again.`;
    case 'ABORT_ERR':
      return `Docker at ${address} did not answer within ${PING_TIMEOUT_MS / 1000} s. Restart it and try again.`;
    default:
      return `Docker could not be reached at ${address} (${messageOf(error)}). Check that it is running and that DOCKER_HOST is right.`;
  }
}

export async function connectEngine(): Promise<Engine> {
  const address = process.env.DOCKER_HOST || 'its default socket';
  try {
    const docker = new Docker();
    // dockerode passes these options on, though its typings leave them out.
    const readVersion: (options: { abortSignal: AbortSignal }) => Promise<Docker.DockerVersion> =
      docker.version.bind(docker);
    const { Version } = await readVersion({ abortSignal: AbortSignal.timeout(PING_TIMEOUT_MS) });
    return { docker, address, version: Version };
  } catch (error) {
    throw new SandboxError(explain(error, address), { cause: error });
  }
}

/** An engine started with `--bridge=none` has no network to give a container but the host's. */
export async function hasBridge({ docker }: Engine): Promise<boolean> {
  const networks = await docker.listNetworks();
  return networks.some(({ Name }) => Name === 'bridge');
}

/** Runs calls to the engine, and words their failure for the user. `goal` follows "Docker could not". */
export async function withEngine<T>(goal: string, calls: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  try {
    return await calls();
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof SandboxError) throw error;
    throw new SandboxError(
      `Docker could not ${goal}: ${messageOf(error).trim()}. Check that Docker is running, then try again.`,
      { cause: error },
    );
  }
}
